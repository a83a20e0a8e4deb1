import type { UseInfiniteQueryResult } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { Card } from './page.tsx';
import { QueryTable } from './query-table.tsx';
import { Badge } from './state.tsx';
import type { Column } from './table.tsx';

interface Props<Row> {
  versions: UseInfiniteQueryResult<Row[]>;
  /** Renders the link or button that opens a version. */
  link(version: number, label: string): ReactNode;
  /** The badge text for the current version, and false for any other. */
  badge(row: Row): string | false;
  columns: (Column<Row> | false)[];
  actions(row: Row): ReactNode;
}

export function VersionsTable<Row extends { version: number }>({
  versions,
  link,
  badge,
  columns,
  actions,
}: Props<Row>) {
  const cell = (row: Row) => (
    <span className="line">
      {link(row.version, `v${row.version}`)}
      {badge(row) && <Badge tone="good">{badge(row)}</Badge>}
    </span>
  );
  return (
    <Card>
      <QueryTable
        query={versions}
        withoutCard
        label="Versions"
        getKey={({ version }) => version}
        columns={[{ head: 'Version', cell }, ...columns]}
        actions={actions}
      />
    </Card>
  );
}
