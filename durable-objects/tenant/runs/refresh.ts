import { Fault } from '../../../core/fault.ts';
import type { Steps } from '../../../core/model/step.ts';
import { compileGraph, findCycle } from '../../../core/workflow/graph.ts';
import { jobsRefreshing, upstreamJobs } from '../jobs/dependencies.ts';
import { addJobVersion, getJob } from '../store/jobs.ts';
import type { Transaction } from '../store/transaction.ts';
import { type RunnableJob, type RunRequest, requestRun } from './request.ts';

const maxJobs = 500;
const stepNameForJob = (job: string) => job.replaceAll('.', '·');

/** Requests one run that has a child step for each upstream job, in dependency order. */
export function refreshWithUpstream(
  tx: Transaction,
  noun: 'dataset' | 'job',
  name: string,
  request: Pick<RunRequest, 'dateRange' | 'causeKey'>,
) {
  const members = new Set(noun === 'job' ? [getJob(tx, name).name] : jobsRefreshing(tx, name));
  if (members.size === 0) throw new Fault('no-upstream', `No job writes the dataset "${name}".`, { status: 409 });
  const steps: Steps = {};
  for (const job of members) {
    const upstream = upstreamJobs(tx, job);
    for (const upstreamJob of upstream) members.add(upstreamJob);
    if (members.size > maxJobs) throw new Fault('too-many-jobs', `A refresh covers at most ${maxJobs} jobs.`);
    steps[stepNameForJob(job)] = { type: 'job', job, after: upstream.map(stepNameForJob) };
  }
  const cycle = findCycle(compileGraph(steps));
  if (cycle)
    throw new Fault('cycle', `These jobs feed each other, so they have no order: ${cycle.join(' → ')}.`, {
      status: 409,
    });

  const job = `refresh:${name}`;
  const versionId = tx.world.newId();
  const pins = { projects: [], datasets: [] };
  addJobVersion({ id: versionId, job, version: 1, definition: { steps }, pins, savedAt: tx.now });
  const runnable: RunnableJob = { name: job, type: 'workflow', progress: { versionId } };
  return requestRun(tx, runnable, { trigger: 'refresh', refreshing: [...members], ...request });
}
