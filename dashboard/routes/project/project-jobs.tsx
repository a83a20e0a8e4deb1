import { Fragment } from 'react';
import { type Project, project as projectSchema } from '../../../core/model/project.ts';
import { allSteps } from '../../../core/model/step.ts';
import { checkPublish } from '../../../core/recipe/check-publish.ts';
import { useFullList, useGet } from '../../api/queries.ts';
import { StalePins } from '../../features/jobs/stale-pins.tsx';
import { type Datasets, type Definition, datasetSchema } from '../../features/projects/model/definition.ts';
import { isManualPublishJob } from '../../features/projects/publish-dialog.tsx';
import { Notice } from '../../ui/feedback.tsx';
import { JobLink, ServerMessage } from '../../ui/links.tsx';

interface Props {
  project: string;
  /** The saved version's base dataset. */
  base: string;
  /** The project as it is in the editor. */
  definition: Definition;
  datasets: Datasets;
}

/** Warns if a job names a lens or a column, such as an identifier, that the edited steps no longer give it. */
function UnmetNeeds({
  job,
  project,
  edited,
  datasets,
}: Pick<Props, 'project' | 'datasets'> & { job: string; edited: Project }) {
  const steps = useGet('GET /jobs/{name}', { name: job }).data?.steps ?? {};
  const [issue] = [...allSteps(steps)].flatMap(([step]) =>
    step.type === 'publish' && step.project === project
      ? checkPublish(step, edited, (name) => datasetSchema(datasets, name))
      : [],
  );
  return (
    issue && (
      <Notice tone="warn">
        <p>
          The job <JobLink name={job} className="link" /> could not publish these steps.{' '}
          <ServerMessage text={issue.message} />
        </p>
      </Notice>
    )
  );
}

/** Warnings about the jobs that publish a project, which are found in the lineage of its base dataset. */
export function ProjectJobs({ project, base, definition, datasets }: Props) {
  const feeds = useGet('GET /datasets/{name}/lineage', { name: base }).data?.downstream ?? [];
  const publishers = new Set(feeds.flatMap((feed) => (feed.project === project ? feed.job : [])));
  const jobs = useFullList('GET /jobs').data?.filter(
    (job) => publishers.has(job.name) && !isManualPublishJob(job, project),
  );
  const edited = jobs?.length ? projectSchema.safeParse(definition).data : undefined;
  return jobs?.map(({ name }) => (
    <Fragment key={name}>
      <StalePins job={name} project={project} />
      {edited && <UnmetNeeds job={name} {...{ project, edited, datasets }} />}
    </Fragment>
  ));
}
