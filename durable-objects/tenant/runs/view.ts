import type { RunView } from '../../../core/api/responses/runs.ts';
import { isFinal, type Run } from '../../../core/runs/run.ts';
import { viewRun } from '../../../core/runs/view-run.ts';
import type { Cause } from '../../../core/workflow/state.ts';
import { stepsAwaitingApproval } from '../../../core/workflow/view.ts';
import { findLockedDataset } from '../store/dataset-locks.ts';
import { liveRuns } from '../store/runs.ts';
import { tenantSettings } from '../store/settings.ts';
import { findHeldTask } from '../store/tasks.ts';
import type { Transaction } from '../store/transaction.ts';
import { hasFreeSlot } from '../tasks/admit.ts';

const noSlotCause = (tx: Transaction): Cause => {
  const { slots } = tenantSettings(tx);
  return {
    code: 'no-free-slot',
    message: `Waiting for a run slot: ${slots === 1 ? 'the only one is' : `all ${slots} are`} in use.`,
  };
};

function waitingCause(tx: Transaction, run: Run): Cause | undefined {
  if (run.waitsFor === 'slot') return noSlotCause(tx);
  if (run.waitsFor === 'date-range')
    return { code: 'finding-date-range', message: 'Looking for the last available date.' };
  if (run.waitsFor === 'job')
    return { code: 'job-busy', message: `Waiting for the run ${liveRuns(run.job, 1)[0]?.id} of the same job.` };
  const held = findHeldTask(run.id);
  const dataset = held && findLockedDataset(held);
  if (dataset)
    return {
      code: 'dataset-busy',
      message: `The step "${held!.step}" waits for its turn to write "${dataset.split(':')[0]}".`,
    };
  const steps = run.graph!.root.steps;
  // The response to a new run is built before its tasks are started, so a task can be `held` although a slot is free.
  if (held?.heavy && !hasFreeSlot(tx) && steps.filter(({ state }) => state === 'running').length === 1)
    return noSlotCause(tx);
  const waiting = steps.find(({ state }) => state === 'waiting');
  return waiting && { code: waiting.cause!.code, message: `${waiting.name}: ${waiting.cause!.message}` };
}

/** Returns a run's view. The reason of a queued or running run says what it is waiting for. */
export function viewLiveRun(tx: Transaction, run: Run): RunView {
  if (isFinal(run.state)) return viewRun(run);
  const view = viewRun({ ...run, cause: waitingCause(tx, run) });
  // Other waits end by themselves, so one that needs a person comes first.
  const [approval] = stepsAwaitingApproval(view.steps);
  return approval ? { ...view, reason: 'approval', message: `${approval.label}: ${approval.view.message}` } : view;
}
