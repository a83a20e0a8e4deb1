import { Fault, type IssuePath, type ValidationIssue } from '../../../core/fault.ts';
import type { Job } from '../../../core/model/job.ts';
import type { ChainStep } from '../../../core/model/step.ts';
import type { Run } from '../../../core/runs/run.ts';
import { declaredVariables } from '../../../core/runs/variables.ts';
import { inlineLinks } from '../../../core/workflow/chain.ts';
import { jobStepsOf, repeatedJob } from '../../../core/workflow/chain-jobs.ts';
import { jobForTask } from '../../../core/workflow/steps/job.ts';
import { findJob, jobVersion } from '../store/jobs.ts';
import { findRun } from '../store/runs.ts';
import { findTestDefinition } from '../store/test-definitions.ts';
import type { Transaction } from '../store/transaction.ts';
import { usesBy } from '../store/uses.ts';
import { describeJobCycle, findJobCycle } from './dependencies.ts';

const maxNamesShown = 10;

/** In a test of a definitions file, the file's job overrides the saved one. */
function findChildJob(tx: Transaction, name: string, test?: Run['test']): Job | undefined {
  const versionId = findTestDefinition(test, 'jobs', name) ?? findJob(tx, name)?.progress.versionId;
  return versionId === undefined ? undefined : jobVersion(versionId).definition;
}

/** A child that declares the variable `task` inherits the task's name, so its runs do differ. */
function repetitionProblem(tx: Transaction, step: ChainStep, tasks: string[] | undefined, test?: Run['test']) {
  const name = tasks?.length === 1 ? undefined : repeatedJob(step);
  const child = name === undefined ? undefined : findChildJob(tx, name, test);
  if (!child || declaredVariables(child).includes('task')) return undefined;
  return `Every task would run the job "${name}" in the same way. Let each task run the job of its own name (\${task}), or pass the variable task to "${name}".`;
}

export function checkChain(tx: Transaction, step: ChainStep, path: IssuePath): ValidationIssue[] {
  const message = repetitionProblem(tx, step, inlineLinks(step)?.tasks);
  return message ? [{ path: [...path, 'task', 'job'], message }] : [];
}

function missingJobsProblem(tx: Transaction, run: Run, jobs: string[]) {
  const missing = jobs.filter((name) => !findChildJob(tx, name, run.test)).map((name) => `"${name}"`);
  if (missing.length === 0) return undefined;
  const rest = missing.length > maxNamesShown ? ` and ${missing.length - maxNamesShown} more` : '';
  const what = missing.length === 1 ? 'is no job' : 'are no jobs';
  return `There ${what} named ${missing.slice(0, maxNamesShown).join(', ')}${rest}.`;
}

/** The runs above this one wait for it, so none of their jobs may be started again by these. */
function cycleProblem(run: Run, jobs: string[]) {
  if (jobs.length === 0) return undefined;
  const children = jobs.map((name) => ({ noun: 'job', name, role: 'runs' }) as const);
  const below: string[] = [];
  for (let each: Run | undefined = run; each; each = each.parent && findRun(each.parent.runId)) {
    const listens = usesBy('job', each.job).flatMap(({ noun, name, role }) =>
      role === 'listens' && !run.test ? { noun, name, role } : [],
    );
    const cycle = findJobCycle(each.job, [...listens, ...children]);
    if (cycle) return describeJobCycle(cycle.toSpliced(1, 0, ...below));
    below.unshift(each.job);
  }
  return undefined;
}

/**
 * Checks the jobs of a chain that is about to begin, so that a wrong table stops it before any job has run. A table in
 * a dataset could not be checked on save, and the other jobs may have changed since then.
 */
export function requireRunnableChain(tx: Transaction, run: Run, step: ChainStep, tasks: string[]) {
  const steps = jobStepsOf(step).filter(([each]) => !each.skip);
  const jobs = [...new Set(steps.flatMap(([each]) => tasks.map((task) => jobForTask(each, task))))];
  const problem =
    repetitionProblem(tx, step, tasks, run.test) ?? missingJobsProblem(tx, run, jobs) ?? cycleProblem(run, jobs);
  if (problem) throw new Fault('invalid-chain', `${problem} No task was started.`);
}
