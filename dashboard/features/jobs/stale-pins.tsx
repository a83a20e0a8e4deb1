import type { Restoration } from '../../../core/model/draft.ts';
import { allSteps } from '../../../core/model/step.ts';
import { api } from '../../api/client.ts';
import { useFullList } from '../../api/queries.ts';
import type { JobStatus, ProjectSummary } from '../../api/response-types.ts';
import { Button } from '../../ui/button.tsx';
import { Notice } from '../../ui/feedback.tsx';
import { confirmAction } from '../../ui/forms/confirm.tsx';
import { JobLink, ProjectLink } from '../../ui/links.tsx';
import { reportDeploy } from './deploy-dialogs.tsx';
import { readJob, writeJobDraft } from './drafts.ts';
import { useJobStatus } from './job-status.tsx';

async function deployWithNewest({ name }: JobStatus, projects: ProjectSummary[], options: Restoration) {
  const stored = await readJob(name);
  if (stored.draft) throw new Error(`${name} has a draft. Choose the newest version in that, or delete it first.`);
  for (const [step] of allSteps(stored.definition.steps)) {
    if (step.type === 'publish' && typeof step.projectVersion === 'number')
      step.projectVersion = projects.find((each) => each.name === step.project)?.version ?? step.projectVersion;
  }
  const { revision } = (await writeJobDraft(name, stored.definition, stored)).draft;
  const run = await api.call('POST /jobs/{name}/deploy', { name, body: { ...options, revision } });
  // A draft that is left behind would make the next try fail.
  if (run.state !== 'success') await api.call('DELETE /jobs/{name}/draft', { name, query: { revision } });
  reportDeploy(run);
}

const confirmUpdate = (job: JobStatus, projects: ProjectSummary[]) =>
  confirmAction({
    title: `Update ${job.name}`,
    description:
      'The job is checked and deployed again, with the newest versions of its pinned projects and inputs. You can undo this on its Versions tab.',
    submitLabel: 'Update',
    onSubmit: (options) => deployWithNewest(job, projects, options),
  });

/** Warns when a job is pinned to an outdated version of a project. `project` limits the check to that project. */
export function StalePins({ job: name, project }: { job: string; project?: string }) {
  const job = useJobStatus(name).data;
  const projects = useFullList('GET /projects').data ?? [];
  const pins = new Map(Object.entries(job?.pins.projects ?? {}));
  const stale = projects.filter(
    (each) => (project ?? each.name) === each.name && (pins.get(each.name) ?? Infinity) < each.version,
  );
  if (stale.length === 0) return null;
  const action = (
    <Button minRole="editor" onClick={() => confirmUpdate(job!, stale)}>
      Update the job…
    </Button>
  );
  return (
    <Notice tone="warn" action={action}>
      {stale.map((each) => (
        <p key={each.name}>
          The job {project && <JobLink name={name} className="link" />} still runs version {pins.get(each.name)}
          {!project && (
            <>
              {' '}
              of <ProjectLink name={each.name} className="link" />
            </>
          )}
          . The newest is version {each.version}.
        </p>
      ))}
    </Notice>
  );
}
