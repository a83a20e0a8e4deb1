import { useQuery } from '@tanstack/react-query';
import { Link, useNavigate } from '@tanstack/react-router';
import type { Job } from '../../../core/model/job.ts';
import type { Steps } from '../../../core/model/step.ts';
import { api, createOnly, listAll } from '../../api/client.ts';
import { JobFields } from '../../features/jobs/job-fields.tsx';
import { allLenses } from '../../features/jobs/publish-fields.tsx';
import { defaultSchedule } from '../../features/jobs/schedule-fields.tsx';
import { getOrigin } from '../../features/library/origin.ts';
import { StepsSection } from '../../features/workflows/steps-section.tsx';
import { Loaded, Notice } from '../../ui/feedback.tsx';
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
}: Params): Promise<{ name: string; steps: Steps; advice?: string }> {
  if (project) {
    const lenses = lens ? [{ lens, dataset }] : allLenses(await api.call('GET /projects/{name}', { name: project }));
    const projectVersion = (await listAll('GET /projects')).find(({ name }) => name === project)?.version;
    return {
      name: `Publish ${dataset ?? project}`,
      steps: { publish: { type: 'publish', project, projectVersion, lenses } },
    };
  }
  if (!dataset) return { name: '', steps: {} };
  const found = (await listAll('GET /datasets')).find(({ name }) => name === dataset);
  const name = `Load ${dataset}`;
  if (found?.manual) return { name, steps: { load: { type: 'import', dataset } } };
  const { upload, parse: savedOptions = {}, from } = found ? getOrigin(found) : {};
  const { redetect: _, ...parse } = savedOptions;
  const extension = /\.\w+(\.gz|\.zst)?$/.exec(upload ?? '')?.[0] ?? '.csv';
  const load = {
    dataset,
    from: from ?? { connection: 'inbox', path: `${dataset}/*${extension}` },
    parse: Object.keys(parse).length > 0 ? parse : undefined,
  };
  return {
    name,
    steps: { load: { type: 'import', ...load } },
    advice:
      upload &&
      `${dataset} was uploaded by hand, so the job needs a place to find later files. Put them in the inbox below, or choose a connection.`,
  };
}

export default function NewJobPage() {
  const [{ dataset, project, lens }] = useUrlParams();
  const navigate = useNavigate();
  const me = useMe().data?.name;
  const owner = me?.includes('@') ? me : undefined;
  const start = useQuery({
    queryKey: ['new-job', dataset, project, lens],
    queryFn: () => prefillJob({ dataset, project, lens }),
    gcTime: 0,
  });
  async function save({ name, definition }: NewJob) {
    await api.call('PUT /jobs/{name}', { name, body: definition, headers: createOnly });
    toast(`Created ${name}.`);
    await navigate({ to: '/jobs/$name', params: { name } });
  }
  return (
    <Page
      title={dataset || project ? `Automate ${dataset ?? project}` : 'New job'}
      parent={<Link to="/schedules">Schedules</Link>}
    >
      <Loaded query={start}>
        {({ name, steps, advice }) => (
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
              {advice && <Notice>{advice}</Notice>}
            </Section>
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
