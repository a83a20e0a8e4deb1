import '../../styles/differences.css';
import { useState } from 'react';
import { isObject } from '../../../core/json.ts';
import type { Path } from '../../api/errors.ts';
import { Badge } from '../state.tsx';
import { ShowMore } from '../table.tsx';
import { describePath } from '../text/form-words.ts';
import { formatValue } from '../text/labels.ts';
import type { Difference } from './merge.ts';

const pageSize = 20;

export function describeValue(value: unknown, isNested = false): string {
  if (value === undefined) return 'Not set';
  if (typeof value !== 'object' || value === null) return value === '' ? 'Empty' : formatValue(value);
  const parts = Object.entries(value).map(
    ([key, inner]) => (isObject(value) ? `${key}: ` : '') + describeValue(inner, true),
  );
  return parts.length === 0 ? 'Empty' : isNested && parts.length > 1 ? `(${parts.join(', ')})` : parts.join(', ');
}

function Row({ label, before, after }: Difference & { label: string }) {
  return (
    <li>
      <span className="grow">{label}</span>
      {before === undefined ? (
        <Badge tone="good">Added</Badge>
      ) : after === undefined ? (
        <Badge tone="bad">Removed</Badge>
      ) : (
        <Badge tone="warn">Changed</Badge>
      )}
      <p className="difference-values">
        {before !== undefined && <del>{describeValue(before)}</del>}
        {before !== undefined && after !== undefined && ' → '}
        {after !== undefined && <ins>{describeValue(after)}</ins>}
      </p>
    </li>
  );
}

/** Lists each changed field with its old and its new value. */
export function DifferenceList({ list, label = describePath }: { list: Difference[]; label?(path: Path): string }) {
  const [limit, setLimit] = useState(pageSize);
  return (
    <div className="card">
      <ul className="items differences">
        {list.slice(0, limit).map((each) => (
          <Row key={JSON.stringify([each.path, each.after === undefined])} {...each} label={label(each.path)} />
        ))}
      </ul>
      {list.length > limit && <ShowMore onClick={() => setLimit(limit + pageSize)} />}
    </div>
  );
}
