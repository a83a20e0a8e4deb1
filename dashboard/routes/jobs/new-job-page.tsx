import { useQuery } from '@tanstack/react-query';
import { Link, useNavigate } from '@tanstack/react-router';
import type { Job } from '../../../core/model/job.ts';
import { ownerFor } from '../../../core/model/job-owner.ts';
import type { Steps } from '../../../core/model/step.ts';
import { api, createOnly, listAll } from '../../api/client.ts';
import { neverStale } from '../../api/queries.ts';
import { JobFields } from '../../features/jobs/job-fields.tsx';
import { allLenses } from '../../features/jobs/publish-fields.tsx';
import { defaultSchedule } from '../../features/jobs/schedule-fields.tsx';
import { LaterFiles } from '../../features/library/later-files.tsx';
import { makeSourceFolder, proposeImport } from '../../features/library/propose-import.ts';
import { StepsSection } from '../../features/workflows/steps-section.tsx';
import { Loaded } from '../../ui/feedback.tsx';
import { type Params, useUrlParams } from '../../ui/filters.tsx';
import { Fields, TextField } from '../../ui/forms/fields.tsx';
import { FieldScope } from '../../ui/forms/form-state.tsx';
import { PageForm, Section } from '../../ui/forms/page-form.tsx';
import { FormOrYaml } from '../../ui/forms/yaml-field.tsx';
import { Page } from '../../ui/page.tsx';
import { useMe } from '../../ui/roles.tsx';
import { toast } from '../../ui/toasts.tsx';

interface NewJob {
  name: string;
  definition: Job;
}

/** Proposes a job that publishes `project`, or only its output named `lens`. With no project, it imports `dataset`. */
async function prefillJob({
  dataset,
  project,
  lens,
}: Params): Promise<{ name: string; steps: Steps; needsSource?: boolean }> {
  if (project) {
    const lenses = lens ? [{ lens, dataset }] : allLenses(await api.call('GET /projects/{name}', { name: project }));
    const projectVersion = (await listAll('GET /projects')).find(({ name }) => name === project)?.version;
    return {
      name: `Publish ${dataset ?? project}`,
      steps: { publish: { type: 'publish', project, projectVersion, lenses } },
    };
  }
  if (!dataset) return { name: '', steps: {} };
  const { load, needsSource } = await proposeImport(dataset);
  return { name: `Load ${dataset}`, steps: { load }, needsSource };
}

export default function NewJobPage() {
  const [{ dataset, project, lens }] = useUrlParams();
  const navigate = useNavigate();
  const owner = ownerFor(useMe().data?.name);
  const start = useQuery({
    queryKey: ['new-job', dataset, project, lens],
    queryFn: () => prefillJob({ dataset, project, lens }),
    gcTime: 0,
    ...neverStale,
  });
  async function save({ name, definition }: NewJob) {
    await api.call('PUT /jobs/{name}', { name, body: definition, headers: createOnly });
    if (start.data?.needsSource) await makeSourceFolder(definition.steps.load);
    toast(`Created ${name}.`);
    await navigate({ to: '/jobs/$name', params: { name } });
  }
  return (
    <Page
      title={dataset || project ? `Automate ${dataset ?? project}` : 'New job'}
      parent={<Link to="/schedules">Schedules</Link>}
    >
      <Loaded query={start}>
        {({ name, steps, needsSource }) => (
          <PageForm<NewJob>
            key={name}
            saved={{ name, definition: { owner, triggers: [defaultSchedule], steps } }}
            errorsUnder={['definition']}
            isNew
            minRole="editor"
            actions={{ 'Create the job': save }}
          >
            <Section title="Name" about="It is part of the job's address, and cannot be changed.">
              <Fields>
                <TextField at="name" label="Job name" required />
              </Fields>
            </Section>
            {needsSource && (
              <FieldScope at={['definition', 'steps', 'load']}>
                <LaterFiles dataset={dataset!} />
              </FieldScope>
            )}
            <FieldScope at="definition">
              <FormOrYaml>
                <StepsSection />
                <JobFields />
              </FormOrYaml>
            </FieldScope>
          </PageForm>
        )}
      </Loaded>
    </Page>
  );
}
