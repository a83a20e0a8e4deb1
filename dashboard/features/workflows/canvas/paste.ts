import { isObject } from '../../../../core/json.ts';
import type { ChainStep, Steps } from '../../../../core/model/step.ts';
import { inlineRows } from '../../../../core/workflow/chain.ts';
import { stepKinds } from '../../../ui/steps/step-kinds.ts';
import { withLikelyTask } from '../model/chain-tasks.ts';
import { parseJob } from '../model/parse-job.ts';

/** Wraps pasted content as a job. The content may be a whole job, a map of steps by name, or a single step. */
const asJob = (value: Record<string, unknown>) => ({
  steps: typeof value.type === 'string' ? { [value.type]: value } : isObject(value.steps) ? value.steps : value,
});

/** Parses pasted steps (YAML or JSON), or a table of task dependencies. Returns an error message on failure. */
export async function pastedSteps(text: string, listJobs: () => Promise<string[]>): Promise<Steps | string> {
  const { job, errors } = parseJob(text, asJob);
  if (job) return job.steps;
  if (/\btype"?\s*:/.test(text)) return `These steps cannot be read. ${errors[0]!.message}`;
  const chain = { ...(stepKinds.find(({ initial }) => initial.type === 'chain')!.initial as ChainStep), next: text };
  const isTable = inlineRows(chain, 'next')!.some((row) => row.filter(Boolean).length > 1);
  return isTable
    ? { chain: withLikelyTask(chain, await listJobs()) }
    : 'Paste steps in YAML, or a table of two columns: First and Next.';
}
