import { and, desc, eq, gt, gte, lt, max } from 'drizzle-orm';
import { Fault, invalidDefinition } from '../../../core/fault.ts';
import type { Restoration } from '../../../core/model/draft.ts';
import { inferJobType, type Job } from '../../../core/model/job.ts';
import { withLiveOwner } from '../../../core/model/job-owner.ts';
import type { PageRequest } from '../../../core/page.ts';
import { allIssues, deploySteps, deployWarnings } from '../../../core/runs/deploy.ts';
import type { Run } from '../../../core/runs/run.ts';
import { viewRun } from '../../../core/runs/view-run.ts';
import { formatInstant } from '../../../core/workflow/view.ts';
import { isMember } from '../access/principals.ts';
import { acceptSchemas } from '../catalogue/schema-guard.ts';
import { checkProjectInputs, unacceptedColumns } from '../jobs/check-inputs.ts';
import { withExplicitPins } from '../jobs/pins.ts';
import { makeLive } from '../jobs/save.ts';
import { validateJob } from '../jobs/validate.ts';
import { finishRun } from '../runs/finish.ts';
import { db, pager } from '../store/database.ts';
import { addUndeployedVersion, findJob, getJob, liveDefinition } from '../store/jobs.ts';
import { writeLog } from '../store/run-log.ts';
import type { Transaction } from '../store/transaction.ts';
import { jobVersions } from '../tables/definitions.ts';

export type Trigger = 'api' | 'portal';

export const liveVersionOf = (tx: Transaction, job: string) => findJob(tx, job)?.progress.version ?? 0;

/** Returns what keeps a definition from being deployed, apart from changed columns, and what deserves a warning. */
export function checkDeployment(tx: Transaction, name: string, definition: Job) {
  const findings = validateJob(tx, name, definition);
  const inputs = checkProjectInputs(tx, name, definition);
  findings.schemas.push(...inputs.issues);
  return { findings, warnings: [...deployWarnings(definition), ...inputs.warnings] };
}

export type DeployOptions = Restoration & { trigger: Trigger };

/** Validates a definition and makes it live if it passes. This is recorded as a run, which ends before returning. */
export function deploy(tx: Transaction, name: string, definition: Job, options: DeployOptions, restored?: Deployed) {
  const { now } = tx;
  const { trigger, acceptColumns } = options;
  const pins = restored?.pins;
  const checked = pins ? withExplicitPins(definition, pins) : definition;
  const { findings, warnings } = checkDeployment(tx, name, checked);
  const changedColumns = unacceptedColumns(name, checked);
  const isOtherwiseValid = allIssues(findings).length === 0;
  if (acceptColumns) warnings.push(...changedColumns.map(({ message }) => `${message} This was accepted.`));
  else findings.schemas.push(...changedColumns);
  const issues = allIssues(findings);
  const version = issues.length === 0 ? makeLive(tx, name, definition, pins).version : undefined;
  if (version) acceptSchemas(name);
  const root = deploySteps(findings, now, version, warnings);
  const run: Run = {
    id: tx.world.newId(),
    job: name,
    jobType: inferJobType(definition),
    kind: 'deploy',
    state: 'running',
    trigger,
    revision: 0,
    queuedAt: now,
    startedAt: now,
    jobVersionId: version ? getJob(tx, name).progress.versionId : addUndeployedVersion(tx, name, definition),
    graph: {
      root,
      agenda: [],
      iterations: 0,
      loopSteps: 0,
      work: { open: 0, since: now, usedMs: 0 },
      earlyCallbacks: [],
    },
  };
  writeLog(tx, run.id, 'info', restored ? `Deploying version ${restored.version} again.` : 'Deploying the draft.');
  for (const { name: step, state, cause } of root.steps.slice(0, -1))
    writeLog(tx, run.id, state === 'error' ? 'error' : 'info', `[${step}] ${cause?.message ?? 'Passed.'}`);
  for (const warning of warnings) writeLog(tx, run.id, 'warning', warning);
  if (version) {
    writeLog(tx, run.id, 'info', `[activate] Version ${version} is live.`);
    finishRun(tx, run, 'success', undefined);
  } else {
    const { code, message } = invalidDefinition(issues);
    finishRun(tx, run, 'error', { code: isOtherwiseValid ? 'schema-changed' : code, message });
  }
  return viewRun(run);
}

/** Matches a job's deployed versions since its latest version 1. Older ones belong to a deleted job of that name. */
function isDeployedVersion(tx: Transaction, name: string) {
  const isOfJob = eq(jobVersions.job, getJob(tx, name).name);
  const first = db
    .select({ id: max(jobVersions.id) })
    .from(jobVersions)
    .where(and(isOfJob, eq(jobVersions.version, 1)))
    .get()!;
  return and(isOfJob, gte(jobVersions.id, first.id!), gt(jobVersions.version, 0));
}

function getDeployed(tx: Transaction, name: string, version: number) {
  const isVersion = and(isDeployedVersion(tx, name), eq(jobVersions.version, version));
  const found = db.select().from(jobVersions).where(isVersion).get();
  if (!found) throw new Fault('not-found', `The job "${name}" has no version ${version}.`, { status: 404 });
  return found;
}

type Deployed = Pick<typeof jobVersions.$inferSelect, 'job' | 'version' | 'pins' | 'savedAt'>;

const summarise = (tx: Transaction, { job, version, pins, savedAt }: Deployed) => ({
  version,
  live: version === liveVersionOf(tx, job),
  deployedAt: formatInstant(savedAt),
  pins: { projects: Object.fromEntries(pins.projects), datasets: Object.fromEntries(pins.datasets) },
});

export const deployOperations = {
  /** Deploys an earlier version again, with the input versions that it had pinned. A hand-over is not undone. */
  restore(tx: Transaction, name: string, version: number, trigger: Trigger, options?: Restoration) {
    const restored = getDeployed(tx, name, version);
    const definition = withLiveOwner(restored.definition, liveDefinition(getJob(tx, name)), isMember);
    return deploy(tx, name, definition, { ...options, trigger }, restored);
  },

  version(tx: Transaction, name: string, version: number) {
    const found = getDeployed(tx, name, version);
    return { ...summarise(tx, found), definition: found.definition };
  },

  versions(tx: Transaction, name: string, request: PageRequest) {
    const isOlder = lt(jobVersions.version, Number(request.cursor) || liveVersionOf(tx, name) + 1);
    const page = pager(jobVersions, 'version', desc, 'definition');
    return page({ limit: request.limit }, (row) => summarise(tx, row), isDeployedVersion(tx, name), isOlder);
  },
};
