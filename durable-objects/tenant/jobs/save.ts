import { eq } from 'drizzle-orm';
import { invalidDefinition } from '../../../core/fault.ts';
import { inferJobType, type Job } from '../../../core/model/job.ts';
import { triggerSubject } from '../../../core/model/trigger.ts';
import { allIssues } from '../../../core/runs/deploy.ts';
import { jobReferences } from '../../../core/runs/references.ts';
import { requireRightsForJob } from '../access/delegation.ts';
import { acceptSchemas } from '../catalogue/schema-guard.ts';
import { db } from '../store/database.ts';
import { addJobVersion, findJob, jobTriggers, jobVersion, saveJob, triggerRows } from '../store/jobs.ts';
import type { Transaction } from '../store/transaction.ts';
import { recordUses } from '../store/uses.ts';
import { type JobRow, type Pins, triggers } from '../tables/definitions.ts';
import { planDeadline } from './deadlines.ts';
import { resolvePins } from './pins.ts';
import { planSchedules } from './schedules.ts';
import { planStandby } from './standbys.ts';
import { validateJob } from './validate.ts';

/** An unchanged trigger keeps its next run time. A trigger that is edited in place keeps only its deactivation. */
export function replaceTriggers(tx: Transaction, job: string, definition: Job | undefined) {
  const rows = jobTriggers(job);
  const before = new Map(rows.map((row) => [JSON.stringify(row.trigger), row]));
  const after = new Set(definition?.triggers?.map((trigger) => JSON.stringify(trigger)));
  db.delete(triggers).where(eq(triggers.job, job)).run();
  definition?.triggers?.forEach((trigger, position) => {
    const edited = rows[position] && !after.has(JSON.stringify(rows[position].trigger)) ? rows[position] : undefined;
    const fresh = { nextAt: null, progress: { anchor: tx.now, deactivation: edited?.progress.deactivation } };
    triggerRows.put({
      ...(before.get(JSON.stringify(trigger)) ?? fresh),
      job,
      position,
      trigger,
      subject: triggerSubject(trigger) ?? null,
    });
  });
}

export function putJob(tx: Transaction, name: string, definition: Job, kept?: Pins) {
  const issues = allIssues(validateJob(tx, name, definition));
  if (issues.length > 0) throw invalidDefinition(issues);
  const saved = makeLive(tx, name, definition, kept);
  // A job that keeps its pins is only being updated for a retry, and nobody has looked at its inputs' columns.
  if (!kept) acceptSchemas(name);
  return saved;
}

/** Makes a validated definition the live one. `kept` holds the pins of a version that is being restored. */
export function makeLive(tx: Transaction, name: string, definition: Job, kept?: Pins) {
  requireRightsForJob(tx, definition);
  const { pins, uses } = resolvePins(definition, kept);
  recordUses('job', name, [...jobReferences(definition), ...uses]);
  const before = findJob(tx, name);
  const saved = before && jobVersion(before.progress.versionId);
  const isSame = saved && JSON.stringify([saved.definition, saved.pins]) === JSON.stringify([definition, pins]);
  const { id, version } = isSame ? saved : { id: tx.world.newId(), version: (saved?.version ?? 0) + 1 };
  if (!isSame) addJobVersion({ id, job: name, version, definition, pins, savedAt: tx.now });
  const job: JobRow = {
    ...(before ?? { name, inactiveUntil: 0, lastState: null, lastFinishedAt: null, nextRunAt: null }),
    type: inferJobType(definition),
    owner: definition.owner ?? null,
    progress: { recent: [], ...before?.progress, versionId: id, version },
  };
  saveJob(tx, job);
  replaceTriggers(tx, name, definition);
  planSchedules(tx, job);
  planDeadline(tx, job);
  planStandby(tx, name);
  return { created: !before, version };
}
