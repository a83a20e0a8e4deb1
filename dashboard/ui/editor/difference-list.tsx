import '../../styles/differences.css';
import { useState } from 'react';
import type { Path } from '../../api/errors.ts';
import { Badge } from '../state.tsx';
import { ShowMore } from '../table.tsx';
import { describePath } from '../text/form-words.ts';
import { describeValue } from './describe-value.ts';
import type { Difference } from './merge.ts';

const pageSize = 20;

function Row({ label, path, before, after }: Difference & { label: string }) {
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
        {before !== undefined && <del>{describeValue(before, after, path)}</del>}
        {before !== undefined && after !== undefined && ' → '}
        {after !== undefined && <ins>{describeValue(after, before, path)}</ins>}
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
