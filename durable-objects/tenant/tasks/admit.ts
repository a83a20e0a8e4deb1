import { and, asc, eq, inArray } from 'drizzle-orm';
import { Fault } from '../../../core/fault.ts';
import type { Version } from '../../../core/model/version.ts';
import { taskNeeds } from '../../../core/runs/task.ts';
import { causeFromFault } from '../../../core/workflow/state.ts';
import { requireRightsForTask } from '../access/delegation.ts';
import { withManualSource } from '../catalogue/manual-source.ts';
import { approvedOrLatestVersion, latestVisibleVersion } from '../catalogue/test-versions.ts';
import { isStandbyUp } from '../jobs/standbys.ts';
import { db, param } from '../store/database.ts';
import { acquireLocks, findLockedDataset, waitForLock } from '../store/dataset-locks.ts';
import { tenantSettings } from '../store/settings.ts';
import { isSegment, taskRows } from '../store/tasks.ts';
import { setTimer } from '../store/timers.ts';
import type { Transaction } from '../store/transaction.ts';
import { type Task, type TaskRecord, tasks } from '../tables/work.ts';
import { endTask } from './end.ts';
import { preparePublish } from './publish.ts';
import { writtenCounts } from './written.ts';

const heavyTasksPerRun = 4;
/** A standby is a job's own always-up runner. Heavy tasks share its memory, so any more run on serverless runners. */
const heavyTasksPerStandby = 2;
const maxLightTasks = 32;
const firstOfferMs = 3000;
const longestOfferMs = 60_000;

const summaryColumns = {
  id: tasks.id,
  runId: tasks.runId,
  step: tasks.step,
  heavy: tasks.heavy,
  lane: tasks.lane,
  standby: tasks.standby,
  writes: tasks.writes,
};
const isActive = inArray(tasks.state, ['offered', 'leased']);
const activeTasks = db.select(summaryColumns).from(tasks).where(isActive).prepare();
const heldTasks = (heavy: boolean) =>
  db
    .select(summaryColumns)
    .from(tasks)
    .where(and(eq(tasks.state, 'held'), eq(tasks.heavy, heavy)))
    .orderBy(asc(tasks.id))
    .limit(param('limit'))
    .prepare();
const [heldHeavy, heldLight] = [heldTasks(true), heldTasks(false)];

type TaskSummary = Pick<Task, keyof typeof summaryColumns>;

/** A run holds a slot only while it has heavy tasks (those that move rows) on serverless runners. */
const slotHolders = (active: TaskSummary[]) =>
  new Set(active.flatMap(({ heavy, runId, standby }) => (heavy && runId && !standby ? [runId] : [])));

export const hasFreeSlot = (tx: Transaction) => slotHolders(activeTasks.all()).size < tenantSettings(tx).slots;

/** Sends the task's queue message. The queue may lose it, so a timer repeats this until the task is claimed. */
export function offerTask(tx: Transaction, task: Task) {
  setTimer('task', task.id, tx.now + Math.min(firstOfferMs * 2 ** task.record.offers++, longestOfferMs));
  taskRows.put({ ...task, state: 'offered' });
  const { id: taskId, lane, standby } = task;
  tx.effects.messages.push({ tenantId: tenantSettings(tx).id, taskId, lane: lane!, standby: standby ?? undefined });
}

/** A step reads approved versions. A write builds on the latest version, and a wait for records must see new ones. */
function versionsFor({ work, run }: TaskRecord): Version[] {
  const { reads = [], writes = [], polls } = taskNeeds(work);
  return [...new Set([...reads, ...writes])].flatMap((dataset) => {
    const latest = latestVisibleVersion(run?.test, dataset);
    if (!run?.approved || polls || !reads.includes(dataset)) return latest ?? [];
    const read = approvedOrLatestVersion(run, dataset);
    if (!writes.includes(dataset) || read?.version === latest?.version) return read ?? [];
    const message = `The step reads and rewrites "${dataset}", which has changed since it was approved. Start a new run to approve it again.`;
    throw new Fault('not-approved', message);
  });
}

/** Resolves the task's sources and input versions. Returns false if the task ended here, without a runner. */
function prepare(tx: Transaction, task: Task): boolean {
  const { record } = task;
  if (record.versions) return true;
  try {
    if (record.work.kind === 'import') record.work.step = withManualSource(record.work.step);
    if (record.work.kind === 'last-available-day') record.work.imports = record.work.imports.map(withManualSource);
    requireRightsForTask(record);
    const unchanged = record.work.kind === 'publish' && preparePublish(tx, record.work, record.run!);
    if (unchanged) {
      endTask(tx, task, { type: 'done', unchanged, result: writtenCounts(record) });
      return false;
    }
    record.versions = versionsFor(record);
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
    endTask(tx, task, { type: 'failed', cause: causeFromFault(error) });
    return false;
  }
  return true;
}

/** Returns the always-up runner that can take the task now, if there is one. */
function availableStandby({ standby, heavy }: TaskSummary, active: TaskSummary[]): string | null {
  const isFull =
    heavy && active.filter((other) => other.heavy && other.standby === standby).length >= heavyTasksPerStandby;
  return isStandbyUp(standby) && !isFull ? standby : null;
}

/** Segments (parallel slices of a task) are exempt from `heavyTasksPerRun`: the `workers` preference limits them. */
function mayStart(tx: Transaction, task: TaskSummary, active: TaskSummary[]): boolean {
  const { runId } = task;
  const siblings = active.filter((other) => other.heavy && other.runId === runId);
  const holders = slotHolders(active);
  const hasSlot =
    runId === null ||
    holders.has(runId) ||
    holders.size < tenantSettings(tx).slots ||
    availableStandby(task, active) !== null;
  const hasRoom = isSegment(task) || siblings.filter((other) => !isSegment(other)).length < heavyTasksPerRun;
  return hasSlot && hasRoom;
}

/** Admission: starts each waiting task for which a run slot and its dataset locks are free. */
export function admitTasks(tx: Transaction) {
  if (!tx.needsAdmission) return;
  const active: TaskSummary[] = activeTasks.all();
  const start = (id: string) => {
    tx.effort++;
    const task = taskRows.get({ id })!;
    if (!prepare(tx, task)) return;
    acquireLocks(task);
    const taken = new Set(active.map(({ lane }) => lane));
    for (task.lane = 0; taken.has(task.lane); ) task.lane++;
    task.standby = availableStandby(task, active);
    offerTask(tx, task);
    active.push(task);
  };
  // A task that starts to wait for a lock, or ends without a runner, may wake a waiter for another lock.
  while (tx.needsAdmission && !tx.isOverBudget) {
    tx.needsAdmission = false;
    for (const held of heldHeavy.all({ limit: -1 })) {
      const busy = findLockedDataset(held);
      if (busy !== undefined) waitForLock(tx, held, busy);
      else if (!tx.isOverBudget && mayStart(tx, held, active)) start(held.id);
    }
  }
  // The flag stays set so that the kernel goes on to start queued runs.
  tx.needsAdmission = true;
  for (const held of heldLight.all({ limit: Math.max(0, maxLightTasks - active.filter(({ heavy }) => !heavy).length) }))
    start(held.id);
}
