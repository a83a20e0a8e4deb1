import { Plus } from 'lucide-react';
import { Popover } from 'radix-ui';
import { Fragment, type KeyboardEvent, useId, useRef, useState } from 'react';
import type { Scope } from './expression-check.ts';
import { builtInWords, type Word, wordsIn } from './expression-words.ts';

function matching(words: Word[], search: string): Word[] {
  const sought = search.trim().toLowerCase();
  const isNamed = ({ name, aliases = [] }: Word) =>
    [name, ...aliases].some((each) => each.toLowerCase().includes(sought));
  if (!sought) return words;
  const described = words.filter((word) => !isNamed(word) && word.summary?.toLowerCase().includes(sought));
  const rank = ({ name }: Word) => (name.toLowerCase() === sought ? 0 : name.toLowerCase().startsWith(sought) ? 1 : 2);
  return [...words.filter(isNamed).sort((a, b) => rank(a) - rank(b)), ...described];
}

const Help = ({ word }: { word: Word }) => (
  <>
    <code>{word.usage ?? word.text}</code>
    <p>{word.summary ?? `A ${word.kind} of type ${word.type}.`}</p>
    {word.example && (
      <p className="insert-example">
        <code>{word.example[0]}</code> gives <code>{word.example[1] ?? 'null'}</code>
      </p>
    )}
  </>
);

function Words({ scope, onChoose }: { scope: Scope; onChoose(word: Word): void }) {
  const id = useId();
  const [search, setSearch] = useState('');
  const [at, setAt] = useState(0);
  const words = matching([...wordsIn(scope), ...builtInWords], search);
  function onKeyDown(event: KeyboardEvent) {
    const by = { ArrowDown: 1, ArrowUp: -1, Enter: 0 }[event.key];
    if (by === undefined) return;
    event.preventDefault();
    if (by === 0) return words[at] && onChoose(words[at]);
    const next = Math.max(0, Math.min(words.length - 1, at + by));
    setAt(next);
    document.getElementById(`${id}-${next}`)?.scrollIntoView({ block: 'nearest' });
  }
  return (
    <>
      <input
        role="combobox"
        aria-label="Search columns, variables and functions"
        aria-expanded
        aria-controls={id}
        aria-activedescendant={words[at] && `${id}-${at}`}
        placeholder="Search by name or by what it does"
        value={search}
        onKeyDown={onKeyDown}
        onChange={({ target }) => {
          setSearch(target.value);
          setAt(0);
        }}
      />
      <div id={id} role="listbox" aria-label="Things to insert" className="scroller">
        {words.map((word, place) => (
          <Fragment key={`${word.group} ${word.name}`}>
            {!search && word.group !== words[place - 1]?.group && <p aria-hidden>{word.group}</p>}
            <button
              type="button"
              role="option"
              tabIndex={-1}
              id={`${id}-${place}`}
              className="menu-item"
              aria-selected={place === at}
              onPointerMove={() => setAt(place)}
              onClick={() => onChoose(word)}
            >
              <code className="grow clip">{word.name}</code>
              <small className="muted">{word.type}</small>
            </button>
          </Fragment>
        ))}
      </div>
      <div className="insert-help" aria-live="polite">
        {words[at] ? <Help word={words[at]} /> : <p>Nothing matches.</p>}
      </div>
    </>
  );
}

export function InsertList({ label, scope, onChoose }: { label: string; scope: Scope; onChoose(word: Word): void }) {
  const [isOpen, setOpen] = useState(false);
  const chosen = useRef<Word>(undefined);
  return (
    <Popover.Root open={isOpen} onOpenChange={setOpen}>
      <Popover.Trigger className="insert-button" title={`Insert into ${label}`}>
        <Plus />
        Insert
      </Popover.Trigger>
      <Popover.Content
        className="floating insert-list"
        aria-label="Insert"
        align="end"
        sideOffset={4}
        collisionPadding={8}
        onCloseAutoFocus={(event) => {
          if (!chosen.current) return;
          event.preventDefault();
          onChoose(chosen.current);
          chosen.current = undefined;
        }}
      >
        <Words
          scope={scope}
          onChoose={(word) => {
            chosen.current = word;
            setOpen(false);
          }}
        />
      </Popover.Content>
    </Popover.Root>
  );
}
