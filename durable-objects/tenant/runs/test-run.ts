import { Fault, invalidDefinition } from '../../../core/fault.ts';
import { inferJobType, type Job } from '../../../core/model/job.ts';
import type { Tested, TestLaunch, TestOptions } from '../../../core/model/launch.ts';
import { allIssues } from '../../../core/runs/deploy.ts';
import type { Run } from '../../../core/runs/run.ts';
import type { TestRunDefinitions } from '../../../core/runs/tested-file.ts';
import { launchVariables } from '../../../core/runs/variables.ts';
import { requireRightsForJob } from '../access/delegation.ts';
import { commitTestVersion } from '../catalogue/test-versions.ts';
import { resolvePins } from '../jobs/pins.ts';
import { validateJob } from '../jobs/validate.ts';
import { findDraft, getDraft } from '../store/drafts.ts';
import { addUndeployedVersion, getJob, jobVersion } from '../store/jobs.ts';
import { countLiveRuns, testJobKey } from '../store/runs.ts';
import { findTestDefinition, saveTestDefinitions } from '../store/test-definitions.ts';
import type { Transaction } from '../store/transaction.ts';
import { findRunIdByCauseKey, type RunnableJob, type RunRequest, requestRun } from './request.ts';

const maxLiveTestsPerJob = 20;

type Requester = Pick<RunRequest, 'trigger' | 'causeKey'>;

const runnable = (name: string, versionId: string): RunnableJob => ({
  name,
  type: inferJobType(jobVersion(versionId).definition),
  progress: { versionId },
});

/** Returns the job of this name. In a test of a definitions file, the file's job overrides the saved one. */
export function getJobForRun(tx: Transaction, test: Run['test'], name: string): RunnableJob {
  const versionId = findTestDefinition(test, 'jobs', name);
  return versionId === undefined ? getJob(tx, name) : runnable(name, versionId);
}

function requireValid(tx: Transaction, name: string, definition: Job) {
  const issues = allIssues(validateJob(tx, name, definition));
  if (issues.length > 0) throw invalidDefinition(issues);
}

/** Returns the definition that the caller names, or by default the draft if there is one. */
function jobToTest(tx: Transaction, name: string, { revision, version }: Tested): [RunnableJob, Tested] {
  if (revision !== undefined || (version === undefined && findDraft('job', name))) {
    const { definition, ...draft } = getDraft('job', name, revision);
    requireValid(tx, name, definition);
    const versionId = addUndeployedVersion(tx, name, definition, resolvePins(definition).pins);
    return [runnable(name, versionId), { revision: draft.revision }];
  }
  const job = getJob(tx, name);
  const live = job.progress.version;
  if (version === undefined || version === live) return [job, { version: live }];
  throw new Fault('job-changed', `Version ${live} of "${name}" is live, not version ${version}.`, { status: 409 });
}

function startTest(
  tx: Transaction,
  job: RunnableJob,
  { kind: _, dateRange, variables, ...test }: TestLaunch,
  request: Requester & Pick<RunRequest, 'id' | 'givenVariables'>,
) {
  if (countLiveRuns(testJobKey(job.name)) >= maxLiveTestsPerJob) {
    const message = `The job already has ${maxLiveTestsPerJob} test runs that are queued or running.`;
    throw new Fault('queue-full', message, { status: 429, retryAfterMs: 10_000 });
  }
  const { definition } = jobVersion(job.progress.versionId);
  requireRightsForJob(tx, definition);
  const givenVariables = request.givenVariables ?? launchVariables(definition, variables);
  return requestRun(tx, job, { ...request, dateRange, givenVariables, test, forced: true, pinned: true });
}

/** Runs the draft, or the live job if there is none, beside whatever else the job is doing. */
export function requestTestRun(tx: Transaction, name: string, launch: TestLaunch, caller: Requester) {
  const repeated = findRunIdByCauseKey(name, { ...caller, test: {} });
  if (repeated) return { id: repeated };
  const { revision, version, ...options } = launch;
  const [job, tested] = jobToTest(tx, name, { revision, version });
  return startTest(tx, job, { ...options, ...tested }, caller);
}

/** Tests the same definition again, even if the job or its draft has changed since, with other `options`. */
export function repeatTestRun(tx: Transaction, earlier: Run, options: TestOptions, caller: Requester) {
  const { id, job, jobVersionId, test, dateRange, givenVariables } = earlier;
  if (test?.id !== id || (test.revision ?? test.version) === undefined) {
    const message = 'Only a test of a draft or of a live job can be repeated, and not one that another test started.';
    throw new Fault('not-retryable', message, { status: 409 });
  }
  requireValid(tx, job, jobVersion(jobVersionId).definition);
  const launch = { ...options, kind: 'test', dateRange, revision: test.revision, version: test.version } as const;
  return startTest(tx, runnable(job, jobVersionId), launch, { ...caller, givenVariables });
}

/** Runs a job as if the definitions file had been applied. Only this test run sees the file's contents. */
export function requestFileTestRun(
  tx: Transaction,
  name: string,
  launch: TestLaunch,
  caller: Requester,
  file: TestRunDefinitions,
) {
  const repeated = findRunIdByCauseKey(name, { ...caller, test: {} });
  if (repeated) return { id: repeated };
  const test = { id: tx.world.newId() };
  const jobs = Object.entries(file.jobs).map(([job, definition]) => [job, addUndeployedVersion(tx, job, definition)]);
  const settings = file.timeZone === undefined ? undefined : { timeZone: file.timeZone };
  saveTestDefinitions(test.id, { ...file.sections, jobs: Object.fromEntries(jobs), settings });
  for (const version of file.versions) commitTestVersion(tx, test, version, test.id);
  return startTest(tx, getJobForRun(tx, test, name), launch, { ...caller, id: test.id });
}
