import { FileText, Upload } from 'lucide-react';
import { type ComponentProps, useState } from 'react';
import { fileStem } from '../../../core/file-names.ts';
import type { DatasetView } from '../../../core/model/dataset.ts';
import type { DayRange } from '../../../core/model/date-range.ts';
import type { ImportRules } from '../../../core/model/load-rules.ts';
import type { ParseOptions } from '../../../core/model/parse-options.ts';
import type { Source } from '../../../core/model/source.ts';
import { api, listAll } from '../../api/client.ts';
import { useFullList } from '../../api/queries.ts';
import { useWindowEvent } from '../../lib/use-window-event.ts';
import { Button } from '../../ui/button.tsx';
import { Dialog, showDialog } from '../../ui/dialog.tsx';
import { Empty, Notice } from '../../ui/feedback.tsx';
import { Fields, TextField } from '../../ui/forms/fields.tsx';
import { FormDialog, type Submission } from '../../ui/forms/form-dialog.tsx';
import { useField } from '../../ui/forms/form-state.tsx';
import { useHasRole } from '../../ui/roles.tsx';
import { formatBytes, percent } from '../../ui/text/numbers.ts';
import { toast } from '../../ui/toasts.tsx';
import { LoadFields, MaxRejectedField } from './load-fields.tsx';
import { ParsePreview } from './parse-preview.tsx';
import { RememberSourceField } from './remember-source.tsx';
import { SourceFields } from './source-fields.tsx';
import { useStagedUpload } from './staged-upload.ts';
import { useManualLoad } from './use-manual-load.ts';

interface Load extends ImportRules {
  description?: string;
  name: string;
  from: Source;
  parse?: ParseOptions;
  dateRange?: DayRange;
  remember?: boolean;
}

function TargetPreview(props: ComponentProps<typeof ParsePreview>) {
  return <ParsePreview {...props} dataset={useField<string>('name').value} />;
}

function targetHint(existing: { latest: number } | undefined, mayHaveLoaded: boolean) {
  // The list of datasets may already show the version that this dialog made.
  if (mayHaveLoaded) return 'The load has been sent. Trying again does not add a second version.';
  return existing ? `It exists: this makes version ${existing.latest + 1}.` : 'A new dataset.';
}

function TargetFields({ isImport, mayHaveLoaded }: { isImport?: boolean; mayHaveLoaded: boolean }) {
  const { value: { name, description, mode, write, dateColumn, maxRejected } = {} } = useField<Partial<Load>>();
  const existing = useFullList('GET /datasets').data?.find((each) => each.name === name);
  // What was entered for another name is sent too, so its fields stay in view.
  const hasRules = (mode ?? write ?? dateColumn ?? maxRejected) !== undefined;
  return (
    <>
      <TextField at="name" label="Dataset" required hint={targetHint(existing, mayHaveLoaded)} />
      {(!existing || description) && <TextField at="description" label="Description" placeholder="Optional" />}
      {isImport && existing?.manual && <RememberSourceField dataset={existing.name} manual={existing.manual} />}
      {(existing || hasRules) && (
        <>
          <LoadFields columns={existing?.columns.map((column) => column.name)} asksForDays />
          <MaxRejectedField />
        </>
      )}
    </>
  );
}

const datasetNameFor = (filename: string) =>
  fileStem(filename)
    .replace(/[^\p{L}\p{M}\p{N} _-]+/gu, '-')
    .replace(/^[ _-]+|[ -]+$/g, '');

function UploadDialog({ file, dataset }: { file: File; dataset?: DatasetView }) {
  const { load, mayHaveLoaded } = useManualLoad();
  const { id, sent, error, retry } = useStagedUpload(file, mayHaveLoaded);
  async function upload(values: Omit<Load, 'from'>, { signal }: Submission) {
    if (!id) throw error ?? new Error('The file is still on its way. Try again once it has arrived.');
    const { name, parse, dateRange, ...rules } = values;
    const query = { upload: id, size: file.size, firstDay: dateRange?.from, lastDay: dateRange?.to, ...rules };
    await load(values, signal, (settings) =>
      api.call('POST /datasets/{name}/versions', { name, query, options: parse, ...settings }),
    );
  }
  return (
    <FormDialog
      title="Upload a file"
      size="large"
      initial={{ name: dataset?.name ?? datasetNameFor(file.name) }}
      submitLabel="Add to the library"
      stoppable
      onSubmit={upload}
    >
      <div className="line">
        <FileText />
        <b className="clip">{file.name}</b>
        <span className="muted numeric">
          {id ? formatBytes(file.size) : `${formatBytes(sent)} of ${formatBytes(file.size)}`}
        </span>
        {!id && !error && (
          <span
            className="progress grow"
            role="progressbar"
            aria-label="Upload"
            aria-valuemax={file.size}
            aria-valuenow={sent}
          >
            <i style={{ width: percent(sent, file.size) }} />
          </span>
        )}
      </div>
      {error && (
        <Notice tone="bad" title="The upload failed" action={<Button onClick={retry}>Send it again</Button>}>
          {error.message}
        </Notice>
      )}
      <Fields>
        <TargetFields mayHaveLoaded={mayHaveLoaded} />
      </Fields>
      {id && <TargetPreview source={{ upload: id }} isPaused={mayHaveLoaded} />}
    </FormDialog>
  );
}

export function showUploadDialog(dataset?: DatasetView) {
  showDialog(
    <Dialog title="Upload a file" size="medium">
      <div className="drop-zone">
        <Empty icon={Upload} title="Drop a file here, or click to choose one">
          CSV and other text tables, Excel, ODS, JSON, XML, Parquet or Arrow, also in a zip or gzip. You see a preview
          before anything is added.
        </Empty>
        <input
          type="file"
          aria-label="File"
          onChange={({ target }) =>
            target.files?.[0] && showDialog(<UploadDialog file={target.files[0]} dataset={dataset} />)
          }
        />
      </div>
    </Dialog>,
  );
}

/** Starts an upload when a file is dropped anywhere on the page. */
export function DropAnywhere({ dataset }: { dataset?: DatasetView }) {
  const [isOver, setOver] = useState(false);
  const canEdit = useHasRole('editor');
  function onDrag(event: DragEvent) {
    if (!canEdit || !event.dataTransfer?.types.includes('Files') || document.querySelector('dialog')) return;
    event.preventDefault();
    setOver(event.type === 'dragover' || (event.type === 'dragleave' && event.relatedTarget !== null));
    const [file, ...others] = event.type === 'drop' ? event.dataTransfer.files : [];
    if (others.length > 0) toast('Drop one file at a time. To load several as one dataset, zip them.', 'bad');
    else if (file) showDialog(<UploadDialog file={file} dataset={dataset} />);
  }
  useWindowEvent('dragover', onDrag);
  useWindowEvent('dragleave', onDrag);
  useWindowEvent('drop', onDrag);
  return isOver && <div className="drop-overlay">Drop to upload{dataset && ` a new version of ${dataset.name}`}</div>;
}

export function ImportDialog({ initial }: { initial?: Partial<Load> }) {
  const { load, mayHaveLoaded } = useManualLoad();
  const importOnce = (values: Load, { signal }: Submission) =>
    load(values, signal, async (settings) => {
      const { name, remember, ...request } = values;
      // A dataset's first source is remembered. Another takes its place only if the user has chosen that.
      const hasSource = (await listAll('GET /datasets')).some((each) => each.name === name && each.manual);
      const body = { ...request, remember: remember ?? !hasSource };
      return api.call('POST /datasets/{name}/imports', { name, body, ...settings });
    });
  return (
    <FormDialog<Load>
      title="Import from a connection"
      description="A dataset remembers its source and parse options, so that Automate can repeat the import."
      size="large"
      initial={{
        from: { connection: 'inbox' },
        ...initial,
        name: initial?.name ?? datasetNameFor(initial?.from?.path?.split('/').at(-1) ?? ''),
      }}
      submitLabel="Add to the library"
      stoppable
      onSubmit={importOnce}
    >
      {({ from }: Partial<Load>) => (
        <>
          <Fields>
            <SourceFields />
          </Fields>
          <Fields>
            <TargetFields isImport mayHaveLoaded={mayHaveLoaded} />
          </Fields>
          {from && (from.path ?? from.table ?? from.query) && <TargetPreview source={from} isTable={!from.path} />}
        </>
      )}
    </FormDialog>
  );
}
