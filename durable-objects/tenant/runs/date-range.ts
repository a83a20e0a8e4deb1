import { resolveDateRange } from '../../../core/calendar/date-range.ts';
import { Fault } from '../../../core/fault.ts';
import { allSteps } from '../../../core/model/step.ts';
import type { Run } from '../../../core/runs/run.ts';
import type { Work } from '../../../core/runs/task.ts';
import { pinsOf } from '../jobs/pins.ts';
import { jobVersion } from '../jobs/store.ts';
import { usesBy } from '../uses.ts';

export const needsLastAvailableDay = ({ askedRange, dateRange, doomed }: Run) =>
  !dateRange &&
  !doomed &&
  askedRange !== undefined &&
  'endingOn' in askedRange.range &&
  askedRange.range.endingOn === 'last-available-date';

/** A job's sources are what it imports; one that imports nothing has the datasets that it reads. */
export function lastAvailableDayWork(run: Run): Work {
  const { definition, version } = jobVersion(run.jobVersionId);
  const imports = [...allSteps(definition.steps)].flatMap(([step]) => (step.type === 'import' ? [step] : []));
  const uses = version > 0 ? usesBy('job', run.job) : pinsOf(definition).uses;
  const read = uses.filter(({ noun, role }) => noun === 'dataset' && role === 'reads');
  const datasets = imports.length > 0 ? [] : [...new Set(read.map(({ name }) => name))];
  return { kind: 'last-available-day', imports, datasets, today: run.askedRange!.currentDays.to };
}

/** After an outage the range runs from that of the first missed tick to that of the last. */
export function settleDateRange(run: Run, lastAvailableDay?: string) {
  if (!run.askedRange || run.dateRange || run.doomed) return;
  const { range, currentDays } = run.askedRange;
  const on = (currentDay: string) =>
    resolveDateRange(range, {
      currentDay,
      lastAvailableDay: lastAvailableDay && (lastAvailableDay < currentDay ? lastAvailableDay : currentDay),
    });
  try {
    run.dateRange = { from: on(currentDays.from).from, to: on(currentDays.to).to };
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
    run.doomed = { code: error.code, message: error.message };
  }
}
