import type { Job } from '../../core/model/job.ts';
import { useGet } from '../api/queries.ts';
import { put } from '../api/request.ts';
import type { JobStatus } from '../api/views.ts';
import { PageForm } from '../forms/page-form.tsx';
import { FormOrYaml } from '../forms/yaml-field.tsx';
import { Loaded } from '../ui/feedback.tsx';
import { toast } from '../ui/toasts.tsx';
import { JobFields } from './job-fields.tsx';

export default function SettingsTab({ job: { name } }: { job: JobStatus }) {
  async function save(definition: Job) {
    await put(['jobs', name], definition);
    toast(`Saved ${name}. Runs that have started are not changed.`);
  }
  return (
    <Loaded query={useGet<Job>(['jobs', name])}>
      {(saved) => (
        <PageForm saved={saved} onSubmit={save}>
          <FormOrYaml>
            <JobFields />
          </FormOrYaml>
        </PageForm>
      )}
    </Loaded>
  );
}
