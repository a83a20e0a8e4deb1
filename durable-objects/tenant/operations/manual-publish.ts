import { Fault, invalidDefinition } from '../../../core/fault.ts';
import { job as jobSchema } from '../../../core/model/job.ts';
import type { ManualPublish } from '../../../core/model/manual-publish.ts';
import { parse } from '../../../core/model/parse.ts';
import { manualPublishDescription } from '../../../core/recipe/manual-publish-job.ts';
import { putJob } from '../jobs/save.ts';
import { findDraft } from '../store/drafts.ts';
import { findJob, getJob, liveDefinition } from '../store/jobs.ts';
import { getProject } from '../store/projects.ts';
import type { Transaction } from '../store/transaction.ts';
import { jobNamesThat } from '../store/uses.ts';
import { launchPinned, type Requester } from './runs.ts';

/** The jobs that publishing by hand has written. One that a user has made their own by changing it is not among them. */
export const manualPublishJobs = (tx: Transaction, project: string) =>
  jobNamesThat('uses', 'project', project).filter((name) => {
    const { description, triggers = [], steps } = liveDefinition(getJob(tx, name));
    const isAsWritten = triggers.length === 0 && Object.keys(steps).length === 1;
    return description === manualPublishDescription(project) && isAsWritten;
  });

function freeJobName(tx: Transaction, project: string) {
  for (let copy = 1; ; copy++) {
    const name = `${project.slice(0, 100)} by hand${copy > 1 ? ` ${copy}` : ''}`;
    if (!findJob(tx, name) && !findDraft('job', name)) return name;
  }
}

/** Rewrites the project's job and queues a run of just that definition, which a later publish cannot change. */
export function publishByHand(tx: Transaction, project: string, { version, lenses }: ManualPublish, caller: Requester) {
  const projectVersion = getProject(project, version).version;
  if (lenses.every(({ enabled }) => enabled === false))
    throw invalidDefinition([{ path: [], message: 'Choose a lens to publish.' }]);
  const name = manualPublishJobs(tx, project)[0] ?? freeJobName(tx, project);
  const steps = { publish: { type: 'publish', project, projectVersion, lenses } };
  try {
    putJob(tx, name, parse(jobSchema, { description: manualPublishDescription(project), oneOff: true, steps }));
  } catch (error) {
    const issues = error instanceof Fault && error.details.issues;
    // The request has the step's fields, so the paths must not start at the job.
    throw issues ? invalidDefinition(issues.map((issue) => ({ ...issue, path: issue.path.slice(2) }))) : error;
  }
  return launchPinned(tx, name, caller);
}
