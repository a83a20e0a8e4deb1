import { Fault } from '../../../core/fault.ts';
import type { Job } from '../../../core/model/job.ts';
import { allSteps } from '../../../core/model/step.ts';
import type { ImportStep } from '../../../core/workflow/steps/import.ts';
import { datasetRows } from '../store/versions.ts';

/** An import step without `from` repeats the latest manual import. The step's parse options and description win. */
export function withManualSource(step: ImportStep): ImportStep {
  if (step.from || 'stream' in step) return step;
  const name = step.sourceOf ?? step.dataset;
  const { manual, description } = datasetRows.get({ name })?.settings ?? {};
  if (!manual) {
    const message = `The step has no source (\`from\`), and "${name}" has never been imported by hand from a connection.`;
    throw new Fault('no-source', message);
  }
  return { description, ...step, from: manual.from, parse: { ...manual.parse, ...step.parse } };
}

/** Returns a copy of a job in which each import step without `from` has the source of the latest manual import. */
export function withManualSources(job: Job): Job {
  const copy = structuredClone(job);
  for (const [step] of allSteps(copy.steps)) {
    if (step.type === 'import' && !step.stream)
      step.from ??= datasetRows.get({ name: step.sourceOf ?? step.dataset })?.settings.manual?.from;
  }
  return copy;
}
