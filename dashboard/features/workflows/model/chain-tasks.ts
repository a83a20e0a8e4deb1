import type { ChainStep, Step } from '../../../../core/model/step.ts';
import { inlineRows } from '../../../../core/workflow/chain.ts';
import { taskPlaceholder } from '../../../../core/workflow/steps/job.ts';

/** Makes a new step fit to be a chain's task: one that is about a named thing takes the name from the task. */
export function asChainTask(step: Step): Step {
  if (step.type === 'job') return { ...step, job: taskPlaceholder };
  return step.type === 'qlik-reload' ? { ...step, app: taskPlaceholder } : step;
}

/** A new chain starts with a Qlik reload that has no connection, so that task is not yet anybody's choice. */
const isUnchosen = (task: Step) => task.type === 'qlik-reload' && !task.connection && task.app === taskPlaceholder;

/** Lets a new chain run jobs if its table names any. One is enough, so that a misspelt name shows as a missing job. */
export function withLikelyTask(chain: ChainStep, jobs: string[]): ChainStep {
  if (!isUnchosen(chain.task)) return chain;
  const names = new Set([inlineRows(chain, 'first'), inlineRows(chain, 'next')].flat(2));
  return jobs.some((job) => names.has(job)) ? { ...chain, task: asChainTask({ type: 'job', job: '' }) } : chain;
}

/** Whether nothing in the task depends on its name, so that each task would repeat the same work. */
export function ignoresTaskName(task: Step): boolean {
  // The server checks a job, which may declare the variable itself. Waits and joins have no work to repeat.
  if (['job', 'wait', 'logic'].includes(task.type)) return false;
  return !/\btask\b/.test(JSON.stringify({ ...task, description: undefined }));
}
