import { and, eq, gt, gte, inArray, lte, notInArray } from 'drizzle-orm';
import { Fault } from '../../../core/fault.ts';
import type { JobFilter } from '../../../core/model/filters.ts';
import type { Schedule } from '../../../core/model/schedule.ts';
import type { PageRequest } from '../../../core/page.ts';
import { refreshTarget } from '../../../core/runs/run.ts';
import { effectivePreferences } from '../../../core/workflow/effective-preferences.ts';
import { deleteApprovals } from '../catalogue/approvals.ts';
import { acceptSchemas } from '../catalogue/schema-guard.ts';
import { setJobActivity } from '../jobs/activation.ts';
import { environmentsFor, runPreferenceLayers } from '../jobs/preferences.ts';
import { putJob, replaceTriggers } from '../jobs/save.ts';
import { compileTenantSchedule } from '../jobs/schedules.ts';
import { listStandbys, planStandby } from '../jobs/standbys.ts';
import { cancelBackfills } from '../runs/backfills.ts';
import { cancelLiveRuns } from '../runs/cancel.ts';
import { db, pager } from '../store/database.ts';
import { getDefinition } from '../store/definitions.ts';
import { getDraft, removeAllDrafts } from '../store/drafts.ts';
import { dropJob, getJob, liveDefinition } from '../store/jobs.ts';
import { testJobKey } from '../store/runs.ts';
import { setTimer } from '../store/timers.ts';
import type { Transaction } from '../store/transaction.ts';
import { recordUses, rejectIfUsed } from '../store/uses.ts';
import { jobs, jobVersions } from '../tables/definitions.ts';
import { publications } from '../tables/runs.ts';
import { jobStatus, summariseJob } from './job-status.ts';

function listJobs(tx: Transaction, filter: JobFilter & PageRequest) {
  const { active, type, owner, lastState, lastFinishedAfter, lastFinishedBefore, nextRunAfter, nextRunBefore } = filter;
  const conditions = [
    active === undefined ? undefined : (active ? lte : gt)(jobs.inactiveUntil, tx.now),
    type && inArray(jobs.type, type),
    owner === undefined ? undefined : eq(jobs.owner, owner),
    lastState && inArray(jobs.lastState, lastState),
    lastFinishedAfter === undefined ? undefined : gte(jobs.lastFinishedAt, lastFinishedAfter),
    lastFinishedBefore === undefined ? undefined : lte(jobs.lastFinishedAt, lastFinishedBefore),
    nextRunAfter === undefined ? undefined : gte(jobs.nextRunAt, nextRunAfter),
    nextRunBefore === undefined ? undefined : lte(jobs.nextRunAt, nextRunBefore),
  ];
  return pager(jobs, 'name')(filter, (job) => summariseJob(tx, job), ...conditions);
}

function removeJob(tx: Transaction, name: string) {
  getJob(tx, name);
  rejectIfUsed('job', name);
  cancelBackfills(tx, name);
  dropJob(tx, name);
  removeAllDrafts('job', name);
  for (const jobKey of [name, testJobKey(name)])
    cancelLiveRuns(tx, jobKey, { code: 'job-deleted', message: 'The job was deleted.' });
  replaceTriggers(tx, name, undefined);
  planStandby(tx, name);
  recordUses('job', name, []);
  acceptSchemas(name);
  deleteApprovals(name);
  db.delete(publications).where(eq(publications.job, name)).run();
  setTimer('schedule', name, null);
  setTimer('deadline', name, null);
}

/** A job's versions outlive it, because its runs refer to them. A version 0 is a draft that was only tested. */
function deletedJobNames(_: Transaction) {
  const { job, version } = jobVersions;
  const isDeleted = and(gt(version, 0), notInArray(job, db.select({ name: jobs.name }).from(jobs)));
  const rows = db.selectDistinct({ job }).from(jobVersions).where(isDeleted).orderBy(job).all();
  return rows.flatMap((row) => (refreshTarget(row.job) === undefined ? [row.job] : []));
}

function previewSchedule(tx: Transaction, trigger: Schedule, after = tx.now, count = 5) {
  if (trigger.calendar) getDefinition('calendar', trigger.calendar);
  try {
    const schedule = compileTenantSchedule(tx, trigger, after);
    const next: string[] = [];
    for (let at = schedule.next(after); at !== undefined && next.length < count; at = schedule.next(at))
      next.push(new Date(at).toISOString());
    return { next, text: schedule.text };
  } catch (error) {
    if (error instanceof Fault) for (const issue of error.details.issues ?? []) issue.path = ['trigger', ...issue.path];
    throw error;
  }
}

/** Returns the preferences that a run of the live job, or of its draft, would have if it started now. */
function effectiveJobPreferences(tx: Transaction, name: string, ofDraft: boolean) {
  const job = ofDraft ? getDraft('job', name).definition : liveDefinition(getJob(tx, name));
  const environments = environmentsFor(job);
  return effectivePreferences(job.steps, runPreferenceLayers({ job: name }, job, environments), environments);
}

export const jobOperations = {
  put: putJob,
  remove: removeJob,
  list: listJobs,
  deletedNames: deletedJobNames,
  status: jobStatus,
  setActivity: setJobActivity,
  previewSchedule,
  runners: listStandbys,
  preferences: effectiveJobPreferences,
  get: (tx: Transaction, name: string) => liveDefinition(getJob(tx, name)),
  acceptSchemas: (tx: Transaction, name: string) => acceptSchemas(getJob(tx, name).name),
};
