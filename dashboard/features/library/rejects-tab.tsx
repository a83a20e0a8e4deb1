import { useQuery } from '@tanstack/react-query';
import type { DatasetView } from '../../../core/model/dataset.ts';
import { api } from '../../api/client.ts';
import { downloadRows } from '../../api/downloads.ts';
import { neverStale } from '../../api/queries.ts';
import { fetchRejects } from '../../api/rejects.ts';
import { Button } from '../../ui/button.tsx';
import { RejectsCard } from '../../ui/data/reject-table.tsx';
import { confirmAction } from '../../ui/forms/confirm.tsx';
import { pluralize } from '../../ui/text/numbers.ts';

const maxShown = 500;

const confirmDismissal = ({ name, version }: DatasetView, total: number) =>
  confirmAction({
    title: `Dismiss ${pluralize(total, 'rejected row')}?`,
    description: `Do this if the rows have arrived in another file, or are not needed. ${name} gets a new version with the same rows and no rejected ones. Version ${version} still lists them.`,
    submitLabel: 'Dismiss',
    onSubmit: () => api.call('DELETE /datasets/{name}/rejects', { name, query: { version } }),
  });

export function RejectsTab({ dataset, total }: { dataset: DatasetView; total: number }) {
  const { name, version, latest, createdAt } = dataset;
  const rejects = useQuery({
    ...neverStale,
    queryKey: ['rejects', name, version, createdAt],
    queryFn: () => fetchRejects('GET /datasets/{name}/rejects', { name, query: { version, limit: maxShown } }),
  });
  const save = () =>
    downloadRows('GET /datasets/{name}/rejects', { name, query: { version } }, `${name}-rejects-${version}`);
  return (
    <>
      <div className="row">
        <p className="muted grow">
          Version {version} lacks these rows, because its load or an earlier one could not read them. Fix them in the
          file, or change the parse options, and load the file again in place of its earlier rows.
        </p>
        {version === latest && (
          <Button minRole="editor" onClick={() => confirmDismissal(dataset, total)}>
            Dismiss…
          </Button>
        )}
      </div>
      <RejectsCard
        title={`${total > maxShown ? `The first ${maxShown} of ` : ''}${pluralize(total, 'rejected row')}`}
        query={rejects}
        onDownload={save}
      />
    </>
  );
}
