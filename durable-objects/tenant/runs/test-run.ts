import { Fault, invalidDefinition } from '../../../core/fault.ts';
import { typeOfJob } from '../../../core/model/job.ts';
import type { TestLaunch } from '../../../core/model/launch.ts';
import { allFlaws } from '../../../core/runs/deploy.ts';
import { launchVariables } from '../../../core/runs/variables.ts';
import { requireRightsForJob } from '../access/delegation.ts';
import { draftRows } from '../jobs/drafts.ts';
import { examineJob } from '../jobs/examine.ts';
import { pinsOf } from '../jobs/pins.ts';
import { addUndeployedVersion, definitionOf, getJob } from '../jobs/store.ts';
import type { Transaction } from '../transaction.ts';
import { type Runnable, type RunRequest, requestRun } from './request.ts';
import { countLiveRuns, testsOf } from './store.ts';

const mostLiveTestsOfJob = 20;

function testedJob(tx: Transaction, name: string) {
  const definition = draftRows.get({ job: name })?.definition;
  if (!definition) {
    const job = getJob(tx, name);
    return { job, definition: definitionOf(job) };
  }
  const flaws = allFlaws(examineJob(tx, name, definition));
  if (flaws.length > 0) throw invalidDefinition(flaws);
  const versionId = addUndeployedVersion(tx, name, definition, pinsOf(definition).pins);
  return { job: { name, type: typeOfJob(definition), progress: { versionId } } satisfies Runnable, definition };
}

/** Runs the draft, or the live job if there is none, beside whatever else the job is doing. */
export function requestTest(
  tx: Transaction,
  name: string,
  { kind: _, dateRange, variables, ...test }: TestLaunch,
  caller: Pick<RunRequest, 'trigger' | 'causeKey'>,
) {
  if (countLiveRuns(testsOf(name)) >= mostLiveTestsOfJob) {
    const message = `The job already has ${mostLiveTestsOfJob} test runs that are queued or running.`;
    throw new Fault('queue-full', message, { status: 429, retryAfterMs: 10_000 });
  }
  const { job, definition } = testedJob(tx, name);
  requireRightsForJob(tx, definition);
  const givenVariables = launchVariables(definition, variables);
  return requestRun(tx, job, { ...caller, dateRange, givenVariables, test, forced: true, pinned: true });
}
