import { GitCompare, RotateCcw } from 'lucide-react';
import { useState } from 'react';
import type { DatasetView, VersionView } from '../../../core/model/dataset.ts';
import { api } from '../../api/client.ts';
import { useGet, usePagedList } from '../../api/queries.ts';
import { IconButton } from '../../ui/button.tsx';
import { ComparisonView, MatchRowsField } from '../../ui/data/comparison.tsx';
import { Dialog, showDialog } from '../../ui/dialog.tsx';
import { Loaded } from '../../ui/feedback.tsx';
import { confirmAction } from '../../ui/forms/confirm.tsx';
import { Fields, type Options, SelectField } from '../../ui/forms/fields.tsx';
import { FormState } from '../../ui/forms/form-state.tsx';
import { DatasetLink, RunLink } from '../../ui/links.tsx';
import { formatBytes, formatCount, pluralize } from '../../ui/text/numbers.ts';
import { NoValue, Time } from '../../ui/time.tsx';
import { toast } from '../../ui/toasts.tsx';
import { VersionsTable } from '../../ui/versions-table.tsx';
import { loadMessages, originText } from './origin.ts';

interface CompareDialogProps {
  versions: VersionView[];
  newer: VersionView;
  older: VersionView;
}

function CompareDialog({ versions, newer, older }: CompareDialogProps) {
  const [selection, setSelection] = useState({ from: older.version, to: newer.version });
  const [chosen, setChosen] = useState<string>();
  const numbers: Options<number> = versions.map(({ version }) => [version, `Version ${version}`]);
  const columnsOf = (number: number) =>
    versions.find(({ version }) => version === number)!.columns.map(({ name }) => name);
  const earlier = new Set(columnsOf(selection.from));
  const shared = columnsOf(selection.to).filter((name) => earlier.has(name));
  const identifier = shared.find((name) => name === chosen);
  const query = { ...selection, identifiers: identifier };
  return (
    <Dialog title={`Compare versions of ${newer.dataset}`} size="large">
      <FormState value={selection} onChange={setSelection}>
        <Fields>
          <SelectField at="from" label="From" options={numbers} />
          <SelectField at="to" label="To" options={numbers} />
          <MatchRowsField columns={shared} value={identifier} onChange={setChosen} />
        </Fields>
      </FormState>
      <Loaded query={useGet('GET /datasets/{name}/compare', { name: newer.dataset, query })}>
        {(found) => <ComparisonView comparison={found} identifier={identifier} />}
      </Loaded>
    </Dialog>
  );
}

export const confirmRestore = ({ dataset, version }: VersionView) =>
  confirmAction({
    title: `Restore version ${version}?`,
    description:
      'Its rows become a new latest version, which starts any job that is triggered by changes to this dataset. No version is lost.',
    submitLabel: 'Restore',
    async onSubmit() {
      const restored = await api.call('POST /datasets/{name}/restore', { name: dataset, body: { version } });
      toast(`Restored as version ${restored.version}.`);
    },
  });

const messageCount = (version: VersionView) => loadMessages(version).length;

export function VersionsTab({ dataset: { name, latest } }: { dataset: DatasetView }) {
  const versions = usePagedList('GET /datasets/{name}/versions', { name });
  const rows = versions.data ?? [];
  const previous = (row: VersionView) => rows.find(({ version }) => version < row.version);
  function rowDelta(row: VersionView) {
    const delta = row.rowCount - (previous(row)?.rowCount ?? row.rowCount);
    return delta === 0 ? <NoValue /> : `${delta > 0 ? '+' : '−'}${formatCount(Math.abs(delta))}`;
  }
  return (
    <VersionsTable
      versions={versions}
      link={(version, label) => (
        <DatasetLink name={name} version={version} className="row-link">
          {label}
        </DatasetLink>
      )}
      badge={({ version }) => version === latest && 'Latest'}
      columns={[
        { head: 'Origin', className: 'grow muted hide-sm', cell: originText },
        rows.some(messageCount) && {
          head: 'Messages',
          className: 'number',
          cell: (row) =>
            messageCount(row) > 0 ? (
              <DatasetLink name={name} version={row.version} className="link">
                {pluralize(messageCount(row), 'message')}
              </DatasetLink>
            ) : (
              <NoValue />
            ),
        },
        {
          head: 'Run',
          className: 'hide-md',
          cell: ({ runId }) => (runId ? <RunLink id={runId} className="link" /> : <NoValue />),
        },
        { head: 'Rows', className: 'number', cell: ({ rowCount }) => formatCount(rowCount) },
        { head: 'Change', className: 'number muted hide-sm', cell: rowDelta },
        { head: 'Size', className: 'number muted hide-md', cell: (row) => formatBytes(row.byteSize) },
        { head: 'Made', className: 'number', cell: ({ createdAt }) => <Time at={createdAt} /> },
      ]}
      actions={(row) => (
        <div className="line">
          {row.version !== latest && (
            <IconButton
              icon={RotateCcw}
              minRole="editor"
              label={`Restore version ${row.version}`}
              onClick={() => confirmRestore(row)}
            />
          )}
          {rows.length > 1 && (
            <IconButton
              icon={GitCompare}
              label={`Compare version ${row.version}`}
              onClick={() =>
                showDialog(
                  <CompareDialog versions={rows} newer={previous(row) ? row : rows[0]!} older={previous(row) ?? row} />,
                )
              }
            />
          )}
        </div>
      )}
    />
  );
}
