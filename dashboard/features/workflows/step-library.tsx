import { Search, X } from 'lucide-react';
import { useEffect, useRef, useState } from 'react';
import { IconButton } from '../../ui/button.tsx';
import { NodeText } from '../../ui/graph.tsx';
import { stepFamilies } from '../../ui/steps/step-form.ts';
import { stepKinds } from '../../ui/steps/step-kinds.ts';
import { includesText } from '../../ui/text/labels.ts';
import { stepDragType } from './canvas/canvas-actions.ts';
import type { Commands, PendingInsert } from './canvas/commands.ts';
import { KindIcon } from './canvas/step-node.tsx';
import { nameFromId } from './model/step-tree.ts';

function describeInsertion({ parent, after, before }: PendingInsert): string {
  const source = after && nameFromId(after.from);
  if (after && before) return `Between ${source} and ${nameFromId(before)}`;
  if (after?.output === 'error') return `When ${source} fails`;
  if (after) return after.output === 'success' ? `After ${source}` : `When ${source} takes ${after.output}`;
  if (before) return `Before ${nameFromId(before)}`;
  return parent ? `Inside ${nameFromId(parent)}` : 'Press one, or drag it to the canvas';
}

export function StepLibrary({ commands: { pendingInsert, add, setPendingInsert } }: { commands: Commands }) {
  const [search, setSearch] = useState('');
  const box = useRef<HTMLInputElement>(null);
  useEffect(() => pendingInsert && box.current!.focus(), [pendingInsert]);
  const named = stepKinds.filter(({ label }) => includesText(label, search));
  const found =
    named.length > 0
      ? named
      : stepKinds.filter(({ about, initial }) => includesText(`${about} ${initial.type}`, search));

  function onKeyDown({ key, currentTarget, target, nativeEvent }: React.KeyboardEvent) {
    const focusable = [...currentTarget.querySelectorAll<HTMLElement>('input, .kind')];
    const by = Number(key === 'ArrowDown') - Number(key === 'ArrowUp');
    if (by) focusable[focusable.indexOf(target as HTMLElement) + by]?.focus();
    else if (key === 'Enter' && target === box.current && found[0]) add(found[0]);
    else return;
    nativeEvent.preventDefault();
  }

  return (
    <>
      <div className="pane-head">
        <div className="grow">
          <h2>Add a step</h2>
          <p className="muted clip">{describeInsertion(pendingInsert ?? { parent: '' })}</p>
        </div>
        {pendingInsert && <IconButton icon={X} label="Close the list" onClick={() => setPendingInsert(undefined)} />}
      </div>
      {/* biome-ignore lint/a11y/noStaticElementInteractions: the keys come from the box and the buttons inside */}
      <div className="pane-body library" onKeyDown={onKeyDown}>
        <label className="text-filter">
          <Search />
          <input
            ref={box}
            type="search"
            aria-label="Find a type of step"
            placeholder="Find a type of step"
            value={search}
            onChange={({ target }) => setSearch(target.value)}
          />
        </label>
        {[...Map.groupBy(found, ({ family }) => family)].map(([family, kinds]) => (
          <section key={family}>
            <h3>{stepFamilies[family]}</h3>
            {kinds.map((kind) => (
              <button
                key={kind.label}
                type="button"
                className="kind"
                draggable
                onDragStart={({ dataTransfer }) => dataTransfer.setData(stepDragType, String(stepKinds.indexOf(kind)))}
                onClick={() => add(kind)}
              >
                <KindIcon kind={kind} />
                <NodeText name={kind.label} detail={kind.about} />
              </button>
            ))}
          </section>
        ))}
        {found.length === 0 && <p className="muted">No type of step matches.</p>}
      </div>
    </>
  );
}
