import { Plus, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { ignoreSecondClick } from '../../lib/second-click.ts';
import { Button, IconButton } from '../button.tsx';
import { Fields } from './fields.tsx';
import { type FieldKey, FieldScope, useField } from './form-state.tsx';

interface EntryProps {
  removeLabel: string;
  onRemove?(): void;
  borderless?: boolean;
  children: ReactNode;
}

export function Entry({ removeLabel, onRemove, borderless, children }: EntryProps) {
  function remove() {
    // The next entry moves up under the pointer.
    ignoreSecondClick();
    onRemove!();
  }
  return (
    <div className={borderless ? 'entry borderless' : 'entry'}>
      <Fields>{children}</Fields>
      {onRemove && <IconButton icon={X} label={removeLabel} onClick={remove} />}
    </div>
  );
}

interface Props<Item> {
  at: FieldKey;
  noun: string;
  /** One "add" button for each key, which appends the key's value to the list. */
  additions: Record<string, Item>;
  /** Draws the entries without a frame, which suits entries of one line. */
  borderless?: boolean;
  children(item: Item, position: number): ReactNode;
}

export function ListField<Item>({ at, noun, additions, borderless, children }: Props<Item>) {
  const { value: items = [], set } = useField<Item[]>(at);
  return (
    <div className="stack full">
      {items.map((item, position) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: an entry is identified only by its index
        <FieldScope key={position} at={[at, position].flat()}>
          <Entry
            borderless={borderless}
            removeLabel={`Remove ${noun} ${position + 1}`}
            onRemove={() => set(items.length > 1 ? items.toSpliced(position, 1) : undefined)}
          >
            {children(item, position)}
          </Entry>
        </FieldScope>
      ))}
      <div className="row">
        {Object.entries(additions).map(([label, item]) => (
          <Button key={label} icon={Plus} onClick={() => set([...items, item])}>
            {label}
          </Button>
        ))}
      </div>
    </div>
  );
}
