import { eq } from 'drizzle-orm';
import { invalidDefinition } from '../../../core/fault.ts';
import { type Job, typeOfJob } from '../../../core/model/job.ts';
import { allSteps } from '../../../core/model/step.ts';
import { subjectOf } from '../../../core/model/trigger.ts';
import { recipeInputs } from '../../../core/recipe/outline.ts';
import { referencesOf } from '../../../core/runs/references.ts';
import { startingVariables } from '../../../core/runs/variables.ts';
import { getProject } from '../catalogue/projects.ts';
import { findVersion } from '../catalogue/versions.ts';
import { db } from '../database.ts';
import { cancelBackfills } from '../runs/backfills.ts';
import { cancelRunsOf } from '../runs/cancel.ts';
import { type JobRow, type Pins, triggers } from '../tables/definitions.ts';
import { publications } from '../tables/runs.ts';
import { acceptSchemas } from '../tasks/schema-guard.ts';
import { setTimer } from '../timers.ts';
import type { Transaction } from '../transaction.ts';
import { recordUses, refuseIfUsed, type Use } from '../uses.ts';
import { checkJob } from './check.ts';
import { planDeadline } from './deadlines.ts';
import { cycleThrough } from './lineage.ts';
import { planSchedules } from './schedules.ts';
import { addJobVersion, dropJob, findJob, getJob, jobVersion, saveJob, triggerRows, triggersOf } from './store.ts';

/** Fixes the project versions and Current inputs of a job, and says what its publishes read. */
function pinsOf(job: Job): { pins: Pins; uses: Use[] } {
  const projects = new Map<string, number>();
  const datasets = new Map<string, number>();
  const uses: Use[] = [];
  for (const [step] of allSteps(job.steps)) {
    if (step.type !== 'publish') continue;
    const { version, definition } = getProject(
      step.project,
      typeof step.projectVersion === 'number' ? step.projectVersion : undefined,
    );
    if (step.projectVersion === undefined) projects.set(step.project, version);
    if (step.projectVersion !== 'latest') uses.push({ noun: 'project', name: step.project, role: 'uses', version });
    const inputs = new Map(Object.entries(step.inputs ?? {}));
    for (const name of recipeInputs(definition)) {
      const input = inputs.get(name);
      if (input === 'current') datasets.set(name, findVersion(name)!.version);
      uses.push({
        noun: 'dataset',
        name,
        role: 'reads',
        version: input === 'current' ? datasets.get(name) : input === 'latest' ? undefined : input,
      });
    }
  }
  return { pins: { projects: [...projects], datasets: [...datasets] }, uses };
}

/** A trigger that the edit leaves as it was keeps its cursor, its anchor and its deactivation. */
function replaceTriggers(tx: Transaction, job: string, definition: Job | undefined) {
  const before = new Map(triggersOf(job).map((row) => [JSON.stringify(row.trigger), row]));
  db.delete(triggers).where(eq(triggers.job, job)).run();
  definition?.triggers?.forEach((trigger, position) => {
    const kept = before.get(JSON.stringify(trigger)) ?? { nextAt: null, progress: { anchor: tx.now } };
    triggerRows.put({ ...kept, job, position, trigger, subject: subjectOf(trigger) ?? null });
  });
}

export function putJob(tx: Transaction, name: string, definition: Job) {
  const flaws = checkJob(tx, name, definition);
  if (flaws.length > 0) throw invalidDefinition(flaws);
  startingVariables(definition);
  const { pins, uses } = pinsOf(definition);
  recordUses('job', name, [...referencesOf(definition), ...uses]);
  const cycle = cycleThrough(name);
  if (cycle) {
    const path = definition.triggers?.some(subjectOf) ? ['triggers'] : ['steps'];
    throw invalidDefinition([{ path, message: `These jobs would start each other in a cycle: ${cycle.join(' → ')}.` }]);
  }

  const before = findJob(tx, name);
  const saved = before && jobVersion(before.progress.versionId);
  const isSame = saved && JSON.stringify([saved.definition, saved.pins]) === JSON.stringify([definition, pins]);
  const { id, version } = isSame ? saved : { id: tx.world.newId(), version: (saved?.version ?? 0) + 1 };
  if (!isSame) addJobVersion({ id, job: name, version, definition, pins, savedAt: tx.now });
  const job: JobRow = {
    ...(before ?? { name, inactiveUntil: 0, lastState: null, lastFinishedAt: null, nextRunAt: null }),
    type: typeOfJob(definition),
    owner: definition.owner ?? null,
    progress: { recent: [], ...before?.progress, versionId: id, version },
  };
  saveJob(tx, job);
  replaceTriggers(tx, name, definition);
  planSchedules(tx, job);
  planDeadline(tx, job);
  acceptSchemas(name);
  return { created: !before, version };
}

export function removeJob(tx: Transaction, name: string) {
  getJob(tx, name);
  refuseIfUsed('job', name);
  cancelBackfills(name);
  dropJob(tx, name);
  cancelRunsOf(tx, name, { code: 'job-deleted', message: 'The job was deleted.' });
  replaceTriggers(tx, name, undefined);
  recordUses('job', name, []);
  acceptSchemas(name);
  db.delete(publications).where(eq(publications.job, name)).run();
  setTimer('schedule', name, null);
  setTimer('deadline', name, null);
}
