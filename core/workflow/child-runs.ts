import { evaluateFormula } from '../expression/formula.ts';
import { maxWork } from '../expression/limits.ts';
import { listItems } from '../expression/value.ts';
import { Fault } from '../fault.ts';
import type { Job } from '../model/job.ts';
import type { Step } from '../model/step.ts';
import { startingVariables } from '../runs/variables.ts';
import { inlineLinks } from './chain.ts';
import { jobForTask, namesJobByTask } from './steps/job.ts';

/** A child job, and how many times one run starts it. `isKnown` is false if `times` is only an estimate. */
export interface ChildRuns {
  /** Undefined for the jobs that a chain finds in a dataset. */
  job: string | undefined;
  times: number;
  isKnown: boolean;
}

/** Turns the runs of one task into those of all of a chain's tasks, whose names may be unknown. */
function forEachTask(runs: ChildRuns[], tasks: string[] | undefined): ChildRuns[] {
  return runs.flatMap((run): ChildRuns[] => {
    const { job, times } = run;
    const isByTask = namesJobByTask({ job });
    if (!tasks) return [{ job: isByTask ? undefined : job, times, isKnown: false }];
    if (!isByTask) return [{ ...run, times: times * tasks.length }];
    return tasks.map((task) => ({ ...run, job: jobForTask({ job: job! }, task) }));
  });
}

/** Estimates the child runs that a job starts. A loop of unknown length is taken to have one iteration. */
export function estimateChildRuns(definition: Job, now: number, timeZone: string): ChildRuns[] {
  const allowance = { left: maxWork / 10 };

  function countIterations(step: Step): number | undefined {
    if (step.type !== 'for-each') return undefined;
    if (typeof step.items !== 'string') return step.items.length;
    const variables = new Map(Object.entries(startingVariables(definition)));
    // An empty list is usually filled by a step at run time, so its length counts as unknown.
    return (
      listItems(evaluateFormula(step.items, (name) => variables.get(name), { now, timeZone }, allowance))?.length ||
      undefined
    );
  }

  function findChildRuns(step: Step): ChildRuns[] {
    if (step.skip) return [];
    if (step.type === 'job') return [{ job: step.job, times: 1, isKnown: true }];
    const inner = ('steps' in step ? Object.values(step.steps) : 'task' in step ? [step.task] : []).flatMap(
      findChildRuns,
    );
    if (step.type === 'chain') return forEachTask(inner, inlineLinks(step)?.tasks);
    let iterations: number | undefined;
    try {
      if (inner.length > 0) iterations = countIterations(step);
    } catch (error) {
      if (!(error instanceof Fault)) throw error;
    }
    return inner.map(({ job, times, isKnown }) => ({
      job,
      times: times * (iterations ?? 1),
      isKnown: isKnown && iterations !== undefined,
    }));
  }

  return Object.values(definition.steps).flatMap(findChildRuns);
}
