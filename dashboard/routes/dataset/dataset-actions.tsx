import { Link, useNavigate } from '@tanstack/react-router';
import { CalendarClock, Download, GitMerge, Pencil, Plug, Trash2, Upload, WandSparkles } from 'lucide-react';
import type { DatasetView } from '../../../core/model/dataset.ts';
import { editableDatasetSettings } from '../../../core/model/editable-settings.ts';
import { api, readTagged } from '../../api/client.ts';
import { downloadRows } from '../../api/downloads.ts';
import { useProducingJob } from '../../api/producing-job.ts';
import { toastLaunch } from '../../features/jobs/launch.tsx';
import { ImportDialog, showUploadDialog } from '../../features/library/add-data.tsx';
import { getOrigin } from '../../features/library/origin.ts';
import { NewProjectDialog } from '../../features/projects/new-project-dialog.tsx';
import { Button } from '../../ui/button.tsx';
import { showDialog } from '../../ui/dialog.tsx';
import { confirmDelete } from '../../ui/forms/confirm.tsx';
import { Fields, NumberField, TextField } from '../../ui/forms/fields.tsx';
import { FormDialog } from '../../ui/forms/form-dialog.tsx';
import { JobLink } from '../../ui/links.tsx';
import { Menu, MenuItem, MenuSeparator, MoreMenu } from '../../ui/menu.tsx';
import { RequireRole } from '../../ui/roles.tsx';
import { useAction } from '../../ui/use-action.ts';
import { RetentionWarning } from './retention-warning.tsx';

const formats = { csv: 'CSV', xlsx: 'Excel', parquet: 'Parquet', json: 'JSON' };

const editDetails = ({ name, description, retention }: DatasetView) =>
  showDialog(
    <FormDialog
      title={`Edit ${name}`}
      initial={editableDatasetSettings({ description, retention })}
      stored={{ what: 'dataset', read: () => readTagged('GET /datasets/{name}', { name }, editableDatasetSettings) }}
      submitLabel="Save"
      onSubmit={(values, { headers }) =>
        api.call('PATCH /datasets/{name}', {
          name,
          headers,
          body: { description: values.description ?? '', retention: values.retention ?? {} },
        })
      }
    >
      <Fields>
        <TextField at="description" label="Description" lines={2} full />
        <NumberField at={['retention', 'versions']} label="Versions to keep" min={1} placeholder="1000" />
        <TextField at={['retention', 'age']} label="Keep for" placeholder="90d" />
        <p className="field-hint full">
          A version past either limit is deleted permanently, unless it is the latest or pinned.
        </p>
      </Fields>
      <RetentionWarning name={name} saved={retention} />
    </FormDialog>,
  );

export function DatasetActions({ dataset }: { dataset: DatasetView }) {
  const { name, version, manual } = dataset;
  const navigate = useNavigate();
  const job = useProducingJob(name);
  const save = useAction((format: string) =>
    downloadRows('GET /datasets/{name}/download', { name, query: { version } }, name, format),
  );
  const refresh = useAction(async () => toastLaunch(await api.call('POST /datasets/{name}/refresh', { name })));
  const { project, lens } = getOrigin(dataset);
  async function removeDataset() {
    await api.call('DELETE /datasets/{name}', { name });
    await navigate({ to: '/library' });
  }
  return (
    <>
      <Menu
        trigger={
          <Button icon={Download} busy={save.isPending} label="Download">
            <span className="hide-sm">Download</span>
          </Button>
        }
      >
        {Object.entries(formats).map(([format, label]) => (
          <MenuItem label={label} key={format} onSelect={() => save.mutate(format)} />
        ))}
      </Menu>
      <Button icon={WandSparkles} minRole="editor" onClick={() => showDialog(<NewProjectDialog base={name} />)}>
        Prepare
      </Button>
      {job ? (
        <JobLink name={job} className="button">
          <CalendarClock /> View its job
        </JobLink>
      ) : (
        job === null && (
          <RequireRole minRole="editor">
            <Link to="/new-job" search={{ dataset: name, project, lens }} className="button primary">
              <CalendarClock /> Automate
            </Link>
          </RequireRole>
        )
      )}
      <MoreMenu minRole="editor" label={`More for ${name}`}>
        <MenuItem label="Upload a new version…" icon={Upload} onSelect={() => showUploadDialog(dataset)} />
        <MenuItem
          label="Import a new version…"
          icon={Plug}
          onSelect={() => showDialog(<ImportDialog initial={{ name, ...manual }} />)}
        />
        {job && <MenuItem label="Refresh with upstream" icon={GitMerge} onSelect={refresh.mutate} />}
        <MenuItem label="Description and retention…" icon={Pencil} onSelect={() => editDetails(dataset)} />
        <MenuSeparator />
        <MenuItem
          label="Delete…"
          icon={Trash2}
          danger
          onSelect={() => confirmDelete(name, 'All its versions are deleted for good.', removeDataset)}
        />
      </MoreMenu>
    </>
  );
}
