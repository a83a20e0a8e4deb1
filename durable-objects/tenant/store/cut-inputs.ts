import type { InputCut, RunCut } from '../../../core/runs/cut-inputs.ts';
import type { TaskRun } from '../../../core/runs/task.ts';
import { maskRunSecrets } from './run-secrets.ts';
import { findRun, saveRun } from './runs.ts';
import type { Transaction } from './transaction.ts';

/** A loop can cut another input in each iteration. */
const maxCuts = 50;

const isSameCut = (a: RunCut, b: RunCut) =>
  a.job === b.job && a.step === b.step && a.input === b.input && a.unit === b.unit;

/** Records a cut on a test run and on the runs above it. Returns false if an earlier attempt has already done so. */
export function recordCut(tx: Transaction, { id, job, step }: TaskRun, cut: InputCut): boolean {
  let run = findRun(id);
  if (!run) return false;
  const added = { ...cut, input: maskRunSecrets(run, cut.input), job, step };
  if (run.cuts?.some((each) => isSameCut(each, added))) return false;
  for (; run; run = run.parent && findRun(run.parent.runId))
    saveRun(tx, { ...run, cuts: [...(run.cuts ?? []), added].slice(0, maxCuts) }, false);
  return true;
}
