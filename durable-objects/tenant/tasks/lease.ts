import type { Json } from '../../../core/json.ts';
import {
  type Claim,
  type LogLine,
  leaseMs,
  type TaskMessage,
  type TaskOutcome,
  taskNeeds,
} from '../../../core/runs/task.ts';
import { isLogged } from '../../../core/workflow/tick.ts';
import { recordCut } from '../store/cut-inputs.ts';
import { findDefinition } from '../store/definitions.ts';
import { writeLog } from '../store/run-log.ts';
import { fetchedSecrets, maskRunSecrets, recordSecrets } from '../store/run-secrets.ts';
import { findRun } from '../store/runs.ts';
import { storageLimit, tenantSettings } from '../store/settings.ts';
import { taskRows } from '../store/tasks.ts';
import { findTestDefinition, listTestInboxFiles } from '../store/test-definitions.ts';
import { setTimer } from '../store/timers.ts';
import type { Transaction } from '../store/transaction.ts';
import type { Task } from '../tables/work.ts';

export type Attempt = Pick<Claim, 'taskId' | 'attempt'>;

/** Leases a task to a runner. Returns undefined for a repeated, late or stale message. */
export function claimTask(tx: Transaction, { taskId, lane, standby }: TaskMessage): Claim | undefined {
  const task = taskRows.get({ id: taskId });
  if (task?.state !== 'offered' || task.lane !== lane || task.standby !== (standby ?? null)) return undefined;
  const { record } = task;
  record.attempt++;
  record.offers = 0;
  record.claimedAt = tx.now;
  record.callbackIsNews = undefined;
  taskRows.put({ ...task, state: 'leased', poked: false });
  setTimer('task', taskId, tx.now + leaseMs);

  const { attempt, work, run, createdAt, versions = [], checkpoint, callback, segment, split } = record;
  const settings = tenantSettings(tx);
  const needed = new Set(taskNeeds(work).connections);
  const connections = [...needed].flatMap((name): Claim['connections'] => {
    const connection =
      name && (findTestDefinition(run?.test, 'connections', name) ?? findDefinition('connection', name));
    return connection ? [[name, connection]] : [];
  });
  const owner = run && findRun(run.id);
  const timeZone = owner?.frozen?.timeZone ?? settings.timeZone;
  return {
    tenantId: settings.id,
    taskId,
    attempt,
    work,
    run,
    timeZone,
    hasStorageLimit: storageLimit(tx) !== null,
    createdAt,
    versions,
    connections,
    fetchedSecrets: owner && work.kind === 'import' ? fetchedSecrets(owner) : undefined,
    testInbox: run?.test && needed.has('inbox') ? listTestInboxFiles(run.test.id) : undefined,
    checkpoint,
    callback,
    segment,
    segmentResults: split?.results,
  };
}

/** Returns the task only to the attempt that holds its lease. This fences off reports from earlier attempts. */
export function leasedTask({ taskId, attempt }: Attempt): Task | undefined {
  const task = taskRows.get({ id: taskId });
  return task?.state === 'leased' && task.record.attempt === attempt ? task : undefined;
}

/** Writes a runner's lines to the run's log. They may quote secrets in `outcome`, so those are recorded first. */
export function logForTask(
  tx: Transaction,
  { record: { run, logLevel, segment } }: Task,
  lines: LogLine[],
  outcome?: TaskOutcome,
) {
  const label = segment ? `${run!.step}, segment ${segment.index + 1} of ${segment.count}` : run?.step;
  const kept = lines.filter(({ level, cut }) => (cut ? recordCut(tx, run!, cut) : isLogged(level, logLevel)));
  const owner = run && kept.length > 0 && findRun(run.id);
  if (!owner) return;
  if (outcome && outcome.type !== 'split' && outcome.type !== 'retry')
    recordSecrets(owner, run.step.split('/').at(-1)!, outcome);
  for (const { at, level, message } of kept)
    writeLog(tx, owner.id, level, `${label ? `[${label}] ` : ''}${maskRunSecrets(owner, message)}`, { at });
}

/** Returns false if the runner must stop, because the task was cancelled, timed out or went to another runner. */
export function renewLease(tx: Transaction, attempt: Attempt, lines: LogLine[], checkpoint?: Json): boolean {
  const task = leasedTask(attempt);
  if (!task) return false;
  logForTask(tx, task, lines);
  if (checkpoint !== undefined) taskRows.put({ ...task, record: { ...task.record, checkpoint } });
  setTimer('task', task.id, tx.now + leaseMs);
  return true;
}
