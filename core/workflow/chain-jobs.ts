import { checkFormula } from '../expression/formula.ts';
import type { IssuePath } from '../fault.ts';
import type { ChainStep, Step, StepOf } from '../model/step.ts';
import { inlineLinks } from './chain.ts';
import { jobForTask, namesJobByTask } from './steps/job.ts';

/** Returns the steps that take the name of their job from this chain's task, with their paths in the chain step. */
export function jobStepsOf({ task }: ChainStep): [StepOf<'job'>, IssuePath][] {
  function search(step: Step, path: IssuePath): [StepOf<'job'>, IssuePath][] {
    if (step.type === 'job') return namesJobByTask(step) ? [[step, path]] : [];
    const inner = 'steps' in step ? Object.entries(step.steps) : [];
    return inner.flatMap(([name, each]) => search(each, [...path, 'steps', name]));
  }
  return search(task, ['task']);
}

/** Returns the jobs that a step runs inside `chain`, or undefined if only a run can tell, by reading a dataset. */
export function jobsRunBy(step: StepOf<'job'>, chain: ChainStep | undefined): string[] | undefined {
  if (!namesJobByTask(step)) return [step.job];
  return chain && inlineLinks(chain)?.tasks.map((task) => jobForTask(step, task));
}

/** Returns the one job that all of a chain's tasks run, unless the step passes it something that depends on the task. */
export function repeatedJob({ task }: ChainStep): string | undefined {
  if (task.type !== 'job' || task.skip || namesJobByTask(task)) return undefined;
  const readsTask = (formula: unknown) => checkFormula(String(formula), () => 'any').reads.includes('task');
  return Object.values(task.variables ?? {}).some(readsTask) ? undefined : task.job;
}
