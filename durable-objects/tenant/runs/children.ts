import { Fault } from '../../../core/fault.ts';
import { mergeSecrets } from '../../../core/runs/fetched-secrets.ts';
import type { Run } from '../../../core/runs/run.ts';
import { declaredVariables } from '../../../core/runs/variables.ts';
import type { Command, GraphEvent } from '../../../core/workflow/protocol.ts';
import { causeFromFault } from '../../../core/workflow/state.ts';
import { jobVersion } from '../store/jobs.ts';
import { findChildRunId, getRun } from '../store/runs.ts';
import type { Transaction } from '../store/transaction.ts';
import { cancelRun } from './cancel.ts';
import { sendToRun } from './drive.ts';
import { requestRun } from './request.ts';
import { alreadyRetriedFault, childResult, latestAttempt, linkRetry, resumableProgress } from './retry-chain.ts';
import { getJobForRun } from './test-run.ts';

/** A child run inherits its parent's date range and preferences, and the values of the variables that it declares. */
export function startChild(tx: Transaction, parent: Run, command: Extract<Command, { type: 'start-child' }>) {
  const { address, label, layers, variables, given, approved, resumes } = command;
  try {
    // The failed child may have been retried on its own in the meantime.
    const latest = resumes === undefined ? undefined : latestAttempt(resumes);
    if (latest?.report) return sendToRun(tx, parent.id, { type: 'done', address, ...latest.report });
    if (latest && latest.id !== resumes && !latest.progress) throw alreadyRetriedFault(resumes!, latest);
    const job = getJobForRun(tx, parent.test, command.job);
    const declared = new Set(declaredVariables(jobVersion(job.progress.versionId).definition));
    const { run } = requestRun(tx, job, {
      trigger: 'parent',
      parent: { runId: parent.id, address, label },
      inherited: layers,
      approved,
      givenVariables: {
        ...Object.fromEntries(Object.entries(variables).filter(([name]) => declared.has(name))),
        ...given,
      },
      dateRange: parent.dateRange,
      scheduledFor: parent.scheduledFor,
      forced: parent.forced,
      mayBeFree: parent.chargedTo !== undefined && !parent.counted,
      refreshing: parent.refreshing,
      test: parent.test,
      ...(latest?.progress && { ...latest.progress, retryOf: latest.id }),
      secrets: mergeSecrets(latest?.progress?.secrets, parent.secrets ?? []),
    });
    if (run!.retryOf) linkRetry(tx, run!.retryOf, run!.id);
    if (run!.finishedAt !== undefined) return;
    const cause = { code: 'child', message: `Running the job "${job.name}".` };
    tx.emit({ type: 'step-waiting', runId: parent.id, address, cause, result: { runId: run!.id } });
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
    sendToRun(tx, parent.id, { type: 'failed', address, cause: causeFromFault(error) });
  }
}

export function stopChild(tx: Transaction, runId: string, label: string) {
  const child = findChildRunId(runId, label);
  if (child)
    cancelRun(tx, getRun(child), {
      code: 'parent-stopped',
      message: `The step "${label}" of its parent run was stopped.`,
    });
}

/** Builds the event that the parent's graph receives when this child has ended. */
export function childEndedEvent(child: Run): GraphEvent {
  const { address } = child.parent!;
  const report = childResult(child);
  const cause = child.cause && {
    code: child.cause.code,
    message: `The job "${child.job}" ended as ${child.state}: ${child.cause.message}`,
  };
  if (child.state === 'success' || child.state === 'skipped') return { type: 'done', address, ...report };
  return child.state === 'completed-with-errors'
    ? { type: 'done', address, ...report, problem: cause, unfinishedChild: resumableProgress(child) && child.id }
    : { type: 'failed', address, ...report, cause: cause! };
}
