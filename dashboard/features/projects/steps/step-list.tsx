import {
  ArrowDown,
  ArrowUp,
  CircleAlert,
  CircleDashed,
  Copy,
  Database,
  Eye,
  EyeOff,
  Trash2,
  TriangleAlert,
} from 'lucide-react';
import { type DragEvent, type KeyboardEvent, type ReactNode, useEffect, useRef, useState } from 'react';
import type { StepPreview } from '../../../../core/api/responses/projects.ts';
import type { DraftCheck } from '../../../../core/recipe/check-draft.ts';
import { MenuItem, MenuSeparator, MoreMenu } from '../../../ui/menu.tsx';
import { scrollIntoView } from '../../../ui/page.tsx';
import { isMissingValue, type Recipe, type Step, stepNumber } from '../model/definition.ts';
import { isLens, unpublishedSteps } from '../model/lenses.ts';
import { stepKind, summarizeStep } from '../model/step-kinds.ts';

interface Props {
  recipe: Recipe;
  check: DraftCheck;
  reports: StepPreview[];
  selected: number;
  select(number: number): void;
  change?(change: (old: Step[]) => Step[]): void;
  /** Rendered beside the heading. */
  children: ReactNode;
}

function StepStatusIcon({
  number,
  recipe,
  check,
  reports,
}: Pick<Props, 'recipe' | 'check' | 'reports'> & { number: number }) {
  const issues = check.issues.filter((issue) => stepNumber(issue) === number);
  if (issues.some((issue) => !isMissingValue(recipe, issue)))
    return <CircleAlert data-tone="bad" role="img" aria-label="Has an error" />;
  if (issues.length > 0) return <CircleDashed data-tone="warn" role="img" aria-label="Not finished" />;
  if (reports.some(({ step, unconverted }) => step === number - 1 && unconverted))
    return <CircleAlert data-tone="bad" role="img" aria-label="Would stop a publish" />;
  const hasWarning = reports.some(({ step, warnings }) => step === number - 1 && warnings.length > 0);
  return hasWarning && <TriangleAlert data-tone="warn" role="img" aria-label="Has a warning" />;
}

export function StepList({ recipe, check, reports, selected, select, change, children }: Props) {
  const { base, steps } = recipe;
  const list = useRef<HTMLOListElement>(null);
  // `gap` is the drop position: the number of steps above it.
  const [drag, setDrag] = useState<{ from: number; gap?: number }>();
  useEffect(() => {
    const button = list.current!.children[selected]!.querySelector('button')!;
    scrollIntoView(button);
    if (document.activeElement?.matches('.step-row')) button.focus();
  }, [selected]);

  function move(from: number, to: number) {
    if (to < 0 || to >= steps.length || to === from) return;
    change?.((old) => old.toSpliced(from, 1).toSpliced(to, 0, old[from]!));
    select(to + 1);
  }
  function remove(at: number) {
    change?.((old) => old.toSpliced(at, 1));
    select(at < selected ? selected - 1 : at);
  }
  const mute = (at: number) =>
    change?.((old) => {
      const { muted, ...step } = old[at]!;
      return old.with(at, muted ? step : { ...step, muted: true });
    });
  function duplicate(at: number) {
    change?.((old) => old.toSpliced(at, 0, old[at]!));
    select(at + 2);
  }
  function onKeyDown(event: KeyboardEvent, number: number) {
    const by = event.key === 'ArrowDown' ? 1 : event.key === 'ArrowUp' ? -1 : 0;
    const isStep = number > 0 && change !== undefined && !event.ctrlKey && !event.metaKey;
    if (by && !event.altKey) select(Math.max(0, Math.min(steps.length, number + by)));
    else if (by && isStep) move(number - 1, number - 1 + by);
    else if (isStep && (event.key === 'Delete' || event.key === 'Backspace')) remove(number - 1);
    else if (isStep && event.key === 'm') mute(number - 1);
    else return;
    event.preventDefault();
  }
  function onDragOver(event: DragEvent, at: number) {
    if (!drag) return;
    event.preventDefault();
    const { top, height } = event.currentTarget.getBoundingClientRect();
    setDrag({ ...drag, gap: at + Number(event.clientY > top + height / 2) });
  }
  function onDrop(event: DragEvent) {
    event.preventDefault();
    if (drag?.gap !== undefined) move(drag.from, drag.gap > drag.from ? drag.gap - 1 : drag.gap);
    setDrag(undefined);
  }

  const row = (number: number, content: ReactNode) => (
    <button
      type="button"
      className="step-row"
      aria-current={number === selected ? 'step' : undefined}
      tabIndex={number === selected ? 0 : -1}
      onClick={() => select(number)}
      onKeyDown={(event) => onKeyDown(event, number)}
    >
      {content}
      <StepStatusIcon {...{ number, recipe, check, reports }} />
    </button>
  );
  const [firstUnpublished] = unpublishedSteps(steps);
  return (
    <section className="step-list" aria-label="Steps">
      <div className="panel-head">
        <h2>Steps</h2>
        {children}
      </div>
      <ol ref={list} className="scroller" onDrop={onDrop}>
        <li>
          {row(
            0,
            <>
              <span className="step-number" />
              <Database />
              <b>Base</b> <span className="step-summary clip">{base}</span>
            </>,
          )}
        </li>
        {steps.map((step, at) => {
          const { icon: Icon, label } = stepKind(step.type);
          const summary = summarizeStep(step);
          return (
            <li
              // biome-ignore lint/suspicious/noArrayIndexKey: a step is known by its number
              key={at}
              className={`${step.muted ? 'is-muted' : ''} ${step.type === 'lens' ? 'is-lens' : ''} ${at >= selected ? 'is-later' : ''}`}
              data-drop={
                drag?.gap === at ? 'above' : drag?.gap === at + 1 && at === steps.length - 1 ? 'below' : undefined
              }
              draggable={change !== undefined}
              onDragStart={({ dataTransfer }) => {
                dataTransfer.setData('text/x-step', String(at));
                setDrag({ from: at });
              }}
              onDragOver={(event) => onDragOver(event, at)}
              onDragEnd={() => setDrag(undefined)}
            >
              {row(
                at + 1,
                <>
                  <span className="step-number">{at + 1}</span>{' '}
                  {step.muted ? <EyeOff role="img" aria-label="Muted" /> : <Icon />} <b>{label}</b>{' '}
                  <span className="step-summary clip" title={summary}>
                    {summary}
                  </span>
                </>,
              )}
              {change && (
                <MoreMenu label={`More for step ${at + 1}`}>
                  <MenuItem
                    label={step.muted ? 'Unmute' : 'Mute'}
                    icon={step.muted ? Eye : EyeOff}
                    onSelect={() => mute(at)}
                  />
                  <MenuItem label="Duplicate" icon={Copy} onSelect={() => duplicate(at)} />
                  {at > 0 && <MenuItem label="Move up" icon={ArrowUp} onSelect={() => move(at, at - 1)} />}
                  {at < steps.length - 1 && (
                    <MenuItem label="Move down" icon={ArrowDown} onSelect={() => move(at, at + 1)} />
                  )}
                  <MenuSeparator />
                  <MenuItem label="Remove" icon={Trash2} danger onSelect={() => remove(at)} />
                </MoreMenu>
              )}
            </li>
          );
        })}
      </ol>
      {change && !steps.some(isLens) && (
        <p className="field-hint">
          {steps.length === 0
            ? "Add a step here, or from a column's menu."
            : 'When the rows are ready, add a lens to publish them.'}
        </p>
      )}
      {firstUnpublished && (
        <p className="field-hint">Steps after {firstUnpublished - 1} are not published, since no lens follows them.</p>
      )}
    </section>
  );
}
