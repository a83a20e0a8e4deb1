import type { FilePreview } from '../../../core/api/responses/datasets.ts';
import { DownloadButton } from '../download-button.tsx';
import { Loaded, type QueryState } from '../feedback.tsx';
import { Card } from '../page.tsx';
import { Table } from '../table.tsx';
import { formatCount } from '../text/numbers.ts';

type Reject = FilePreview['rejects'][number] & { source?: string };

export const RejectTable = ({ rejects }: { rejects: Reject[] }) => (
  <Table
    label="Rejected rows"
    rows={rejects.map((reject, position) => ({ ...reject, position }))}
    getKey={({ position }) => position}
    columns={[
      rejects.some(({ source }) => source) && {
        head: 'File',
        className: 'hide-sm muted',
        cell: ({ source }) => source,
      },
      { head: 'Line', className: 'number', cell: ({ line }) => formatCount(line) },
      { head: 'Cause', className: 'grow half wrap', cell: ({ cause }) => cause },
      { head: 'Original text', className: 'grow half mono', cell: ({ raw }) => <span title={raw}>{raw}</span> },
    ]}
  />
);

interface CardProps {
  title: string;
  query: QueryState<Reject[]>;
  onDownload(): Promise<void>;
}

export const RejectsCard = ({ title, query, onDownload }: CardProps) => (
  <Card
    title={title}
    aside={
      <DownloadButton tone="quiet" onDownload={onDownload}>
        Download all
      </DownloadButton>
    }
  >
    <Loaded query={query}>{(rejects) => <RejectTable rejects={rejects} />}</Loaded>
  </Card>
);
