import type { Comparison } from '../../../core/api/responses/datasets.ts';
import type { JsonCell } from '../../../core/columns/cell.ts';
import { Notice } from '../feedback.tsx';
import { Select, toOptions } from '../forms/fields.tsx';
import { Card } from '../page.tsx';
import { Badge } from '../state.tsx';
import { formatCount, pluralize } from '../text/numbers.ts';
import { changedFirst } from './changed-first.ts';
import { SampleTable } from './sample-table.tsx';

interface MatchRowsProps {
  /** The names of the columns that both versions have. */
  columns: string[];
  value: string | undefined;
  onChange(identifier: string | undefined): void;
}

/** Chooses the column by which a comparison tells a changed row from one removed and another added. */
export const MatchRowsField = ({ columns, value, onChange }: MatchRowsProps) => (
  <Select<string | undefined>
    label="Match rows by"
    hint="With an identifier, changed cells are shown."
    options={[[undefined, 'All their cells'], ...toOptions(columns)]}
    {...{ value, onChange }}
  />
);

interface Props {
  comparison: Comparison;
  /** The column that the rows were matched by. */
  identifier?: string;
}

export function ComparisonView({ comparison, identifier }: Props) {
  const { schema, columns, added, removed, changed, unchanged, examples } = comparison;
  const order = changedFirst(
    columns.map(({ name }) => name),
    examples.changed,
    identifier,
  );
  const reordered = <Item,>(items: Item[]) => order.map((at) => items[at]!);
  const part = (title: string, total: number, rows: JsonCell[][], before?: JsonCell[][]) =>
    total > 0 && (
      <Card
        title={title}
        note={`${rows.length < total ? `${formatCount(rows.length)} of ` : ''}${pluralize(total, 'row')}`}
      >
        <SampleTable label={`${title} rows`} columns={before ? reordered(columns) : columns} {...{ rows, before }} />
      </Card>
    );
  return (
    <>
      <div className="row">
        <Badge tone={added ? 'good' : 'plain'}>{formatCount(added)} added</Badge>
        <Badge tone={removed ? 'bad' : 'plain'}>{formatCount(removed)} removed</Badge>
        <Badge tone={changed ? 'warn' : 'plain'}>{formatCount(changed)} changed</Badge>
        <Badge>{formatCount(unchanged)} unchanged</Badge>
      </div>
      {schema.length > 0 && (
        <Notice tone="warn" title="The columns changed">
          {schema.join('\n')}
        </Notice>
      )}
      {part(
        'Changed',
        changed,
        examples.changed.map(({ after }) => reordered(after)),
        examples.changed.map(({ before }) => reordered(before)),
      )}
      {part('Added', added, examples.added)}
      {part('Removed', removed, examples.removed)}
    </>
  );
}
