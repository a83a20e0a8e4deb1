import { dayInZone } from '../../../core/calendar/zone.ts';
import { Fault } from '../../../core/fault.ts';
import type { DayRange } from '../../../core/model/date-range.ts';
import { durationMs } from '../../../core/model/duration.ts';
import type { Tested, TestOptions } from '../../../core/model/launch.ts';
import { loadsOneFilePerRun } from '../../../core/runs/event-files.ts';
import { type OverlapAction, overlapAction } from '../../../core/runs/overlap.ts';
import type { Run } from '../../../core/runs/run.ts';
import { workflowLimits } from '../../../core/workflow/limits.ts';
import { preference } from '../../../core/workflow/preferences.ts';
import { addAuditDetails } from '../access/audit.ts';
import { environmentsFor, runPreferenceLayers, runTimeZone } from '../jobs/preferences.ts';
import { oldRowDeleter, rowStore } from '../store/database.ts';
import { jobVersion } from '../store/jobs.ts';
import { countLiveRuns, getRun, liveRuns, runIdsAtStage, saveRun, testJobKey } from '../store/runs.ts';
import { setTimer } from '../store/timers.ts';
import type { Transaction } from '../store/transaction.ts';
import type { JobRow } from '../tables/definitions.ts';
import { causes } from '../tables/runs.ts';
import { cancelLiveRuns } from './cancel.ts';
import { isAtLimit } from './charge.ts';
import { finishRun } from './finish.ts';
import { queueForSlot } from './start.ts';

const causesKeptMs = 30 * 86_400_000;
const maxLiveRunsPerJob = 10_000;

const causeRows = rowStore(causes, 'key');
const deleteOldCauseKeys = oldRowDeleter(causes, causes.key, causes.at);

type CopiedField =
  | 'scheduledFor'
  | 'dateRange'
  | 'givenVariables'
  | 'files'
  | 'parent'
  | 'inherited'
  | 'approved'
  | 'secrets'
  | 'originalProjects'
  | 'retryOf'
  | 'stepChange'
  | 'chargedTo'
  | 'forced'
  | 'mayBeFree'
  | 'backfillId'
  | 'refreshing'
  | 'graph'
  | 'pinned';

export interface RunRequest
  extends Pick<Run, 'trigger'>,
    Partial<Pick<Run, CopiedField | 'id' | 'jobVersionId' | 'askedRange'>> {
  /** An idempotency key: requests of one job with the same key create one run. */
  causeKey?: string;
  /** The days that "current date" stands for; by default, today in the tenant's zone. */
  currentDays?: DayRange;
  overlap?: OverlapAction;
  /** Without an `id`, the run starts a new test. With one, it is a child within that test. */
  test?: TestOptions & Tested & { id?: string };
}

export type RunnableJob = Pick<JobRow, 'name' | 'type'> & { progress: { versionId: string } };

function newRun(
  tx: Transaction,
  job: RunnableJob,
  { causeKey: _key, overlap: _overlap, currentDays, test, ...copied }: RunRequest,
): Run {
  const jobVersionId = copied.jobVersionId ?? job.progress.versionId;
  const id = copied.id ?? tx.world.newId();
  const run: Run = {
    ...copied,
    id,
    job: job.name,
    jobType: job.type,
    kind: test ? 'test' : 'production',
    test: test && { id, ...test },
    state: 'queued',
    revision: 0,
    queuedAt: tx.now,
    jobVersionId,
  };
  const range = jobVersion(jobVersionId).definition.dateRange;
  if (range && !run.dateRange) {
    const today = dayInZone(tx.now, runTimeZone(tx, run));
    run.askedRange ??= { range, currentDays: currentDays ?? { from: today, to: today } };
  }
  return run;
}

/** Keeps one path more than the limit, so that a run can tell that its list is incomplete. */
export const mergeFiles = (...lists: (string[] | undefined)[]) => {
  const files = [...new Set(lists.flatMap((list) => list ?? []))].slice(-workflowLimits.eventPaths - 1);
  return files.length > 0 ? files : undefined;
};

/** Merges a triggered run into one that is still queued, since that run will see this update too. */
function foldIntoQueued(tx: Transaction, run: Run): Run | undefined {
  const [file] = run.files ?? [];
  const needsOwnRun = file !== undefined && loadsOneFilePerRun(jobVersion(run.jobVersionId).definition);
  const queued = [...runIdsAtStage(run.job, 'slot', 5), ...runIdsAtStage(run.job, 'job', 20)]
    .map(getRun)
    .find(({ folds, files = [file] }) => folds && (!needsOwnRun || files.at(-1) === file));
  if (!queued) return undefined;
  queued.files = mergeFiles(queued.files, run.files);
  if (queued.askedRange && run.askedRange) queued.askedRange.currentDays.to = run.askedRange.currentDays.to;
  saveRun(tx, queued, false);
  return queued;
}

function applyOverlapPolicy(tx: Transaction, run: Run, forcedOverlap: OverlapAction | undefined): Run {
  if (run.test) {
    queueForSlot(tx, run);
    return run;
  }
  const { definition } = jobVersion(run.jobVersionId);
  const [live] = liveRuns(run.job, 1);
  const concurrent =
    live !== undefined && preference(runPreferenceLayers(run, definition, environmentsFor(definition)), 'concurrent');
  const policy = live ? (forcedOverlap ?? overlapAction(run.trigger, definition.overlap, concurrent)) : 'alongside';
  // A run that the guardrails would block must not cancel the older one.
  const overlap = policy === 'cancel-older' && isAtLimit(tx) ? 'wait' : policy;
  run.folds = (forcedOverlap ?? overlapAction(run.trigger, undefined, false)) === 'fold' || undefined;
  const busy = `The run ${live?.id} of this job has not ended.`;
  if (overlap === 'reject') throw new Fault('already-running', busy, { status: 409 });
  const folded = overlap === 'fold' ? foldIntoQueued(tx, run) : undefined;
  if (folded) return folded;

  const isFull = live !== undefined && overlap !== 'cancel-older' && countLiveRuns(run.job) >= maxLiveRunsPerJob;
  const full = `The job already has ${maxLiveRunsPerJob} runs that are queued or running.`;
  if (isFull && run.trigger !== 'schedule' && overlap !== 'fold')
    throw new Fault('queue-full', full, { status: 429, retryAfterMs: 10_000 });
  if (overlap === 'skip' || (isFull && run.trigger === 'schedule')) {
    finishRun(tx, run, 'skipped', { code: 'overlap', message: isFull ? full : busy });
    return run;
  }
  if (overlap === 'cancel-older')
    cancelLiveRuns(tx, run.job, { code: 'superseded', message: `The newer run ${run.id} took its place.` });
  if (definition.deadline?.within) setTimer('run-deadline', run.id, tx.now + durationMs(definition.deadline.within));
  if (overlap === 'wait' || overlap === 'fold') {
    run.waitsFor = 'job';
    saveRun(tx, run);
  } else queueForSlot(tx, run);
  return run;
}

type CauseFields = Pick<RunRequest, 'causeKey' | 'test'>;

const storedCauseKey = (job: string, { causeKey, test }: CauseFields) =>
  causeKey && `${test ? testJobKey(job) : job}/${causeKey}`;

/** Returns the id of the run that an earlier request with this cause key created. */
export function findRunIdByCauseKey(job: string, request: CauseFields): string | undefined {
  const key = storedCauseKey(job, request);
  return key ? causeRows.get({ key })?.runId : undefined;
}

/** Creates a run. Only deploy runs are created elsewhere. A repeated `causeKey` returns just the earlier run's id. */
export function requestRun(tx: Transaction, job: RunnableJob, request: RunRequest): { id: string; run?: Run } {
  const earlier = findRunIdByCauseKey(job.name, request);
  if (earlier) return { id: earlier };
  const key = storedCauseKey(job.name, request);
  const run = applyOverlapPolicy(tx, newRun(tx, job, request), request.overlap);
  addAuditDetails(tx, { run: run.id });
  if (key) {
    causeRows.put({ key, runId: run.id, at: tx.now });
    deleteOldCauseKeys(tx.now - causesKeptMs);
  }
  return { id: run.id, run };
}
