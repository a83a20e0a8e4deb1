import { useNavigate } from '@tanstack/react-router';
import { manualPublishDescription } from '../../../core/recipe/manual-publish-job.ts';
import { api, listAll } from '../../api/client.ts';
import { useProducingJob } from '../../api/producing-job.ts';
import type { JobSummary } from '../../api/response-types.ts';
import { Notice } from '../../ui/feedback.tsx';
import { CheckField, Fields, TextField } from '../../ui/forms/fields.tsx';
import { FormDialog } from '../../ui/forms/form-dialog.tsx';
import { FieldScope, useField } from '../../ui/forms/form-state.tsx';
import { pluralize } from '../../ui/text/numbers.ts';
import type { Datasets } from './model/definition.ts';

interface LensChoice {
  lens: string;
  dataset?: string;
  enabled?: boolean;
}

export const isManualPublishJob = (job: JobSummary, project: string) =>
  job.description === manualPublishDescription(project) && job.triggerCount === 0;

function LensFields({ datasets, inputs }: Pick<Props, 'datasets' | 'inputs'>) {
  const { lens, dataset = lens, enabled = true } = useField<LensChoice>().value!;
  const existing = datasets.get(dataset);
  const job = useProducingJob(dataset);
  const jobNote = job ? ` The job ${job} writes it too.` : '';
  const effect = existing
    ? `Replaces its ${pluralize(existing.rowCount, 'row')}, which stay as version ${existing.version}.${jobNote}`
    : 'A new AnswerSet in the library.';
  const hint = inputs.includes(dataset) ? 'The project reads this dataset. Choose another name.' : effect;
  return (
    <Fields>
      <CheckField at="enabled" label={`Publish the lens ${lens}`} defaultValue />
      {enabled && <TextField at="dataset" label="AnswerSet name" placeholder={lens} hint={hint} full />}
    </Fields>
  );
}

interface Props {
  project: string;
  /** The saved version to publish. */
  version: number;
  lenses: LensChoice[];
  datasets: Datasets;
  /** The datasets that the project reads. */
  inputs: string[];
  /** The numbers of the steps that come after the last lens. */
  unpublished: number[];
}

export function PublishDialog({ project, version, lenses, datasets, inputs, unpublished }: Props) {
  const navigate = useNavigate();
  async function publish({ lenses: chosen }: { lenses: LensChoice[] }) {
    const body = { version, lenses: chosen };
    const { id } = await api.call('POST /projects/{name}/publish', { name: project, body });
    await navigate({ to: '/runs/$id', params: { id } });
  }
  return (
    <FormDialog
      title={`Publish ${project} now`}
      description={`Runs version ${version} once, on all the rows of the latest inputs. It counts as a run.`}
      initial={{ lenses }}
      submitLabel="Publish"
      onSubmit={publish}
    >
      {unpublished.length > 0 && (
        <Notice tone="warn">
          {unpublished.length > 1 ? `Steps ${unpublished.join(', ')} are` : `Step ${unpublished[0]} is`} after the last
          lens, and will not be published. To publish all steps, move the lens to the end.
        </Notice>
      )}
      {lenses.map(({ lens }, at) => (
        <FieldScope key={lens} at={['lenses', at]}>
          <LensFields {...{ datasets, inputs }} />
        </FieldScope>
      ))}
    </FormDialog>
  );
}

/** Returns the last "Publish now" settings of each lens (named output), so that it updates the same dataset again. */
export async function lastLensChoices(project: string, lenses: string[]): Promise<LensChoice[]> {
  const job = (await listAll('GET /jobs')).find((each) => isManualPublishJob(each, project));
  const step = job && (await api.call('GET /jobs/{name}', { name: job.name })).steps.publish;
  const last = step?.type === 'publish' ? step.lenses : undefined;
  return lenses.slice(0, 20).map((lens) => {
    const { dataset, enabled } = last?.find((each) => each.lens === lens) ?? {};
    return { lens, dataset, enabled };
  });
}
