import type { Steps } from '../../../core/model/step.ts';
import type { StepView } from '../../../core/workflow/view.ts';
import { Graph, NodeText } from '../../ui/graph.tsx';
import type { GraphEdge } from '../../ui/graph-layout.ts';
import { Card } from '../../ui/page.tsx';
import { StateIcon, stateTone } from '../../ui/state.tsx';
import { stepLabel } from '../../ui/steps/step-kinds.ts';
import { displayState, stepSummary } from './results.ts';

const stepEdges = (steps: Steps): GraphEdge[] =>
  Object.entries(steps).flatMap(([to, { after = [] }]) =>
    [...new Set(after)].map((entry) => {
      const [from = '', output] = entry.split('.');
      return { from, to, label: output === 'success' ? undefined : output, isError: output === 'error' };
    }),
  );

export interface GraphProps {
  /** What precedes a step's name in its label (its path in the run), such as `each[3]/` inside a loop's iteration. */
  prefix: string;
  /** A heading, which only the nested graph of a loop or a task chain has. */
  title?: string;
  views: Record<string, StepView>;
  selected: string | undefined;
  onSelect(label: string): void;
}

export function StepGraph({
  definitions,
  edges = stepEdges(definitions),
  views,
  prefix,
  title,
  selected = '',
  onSelect,
}: GraphProps & { definitions: Steps; edges?: GraphEdge[] }) {
  const renderNode = (name: string) => {
    const view: StepView = Object.hasOwn(views, name) ? views[name]! : { state: 'pending' };
    const isCurrent = ['/', '['].some((next) => `${selected}/`.startsWith(prefix + name + next));
    return (
      <button
        type="button"
        className={`node ${isCurrent ? 'current' : ''}`}
        data-tone={stateTone(displayState(view))}
        aria-pressed={isCurrent}
        onClick={() => onSelect(prefix + name)}
      >
        <StateIcon state={displayState(view)} reason={view.reason} />
        <NodeText name={name} detail={[stepLabel(definitions[name]!), stepSummary(view)].filter(Boolean).join(' · ')} />
      </button>
    );
  };
  return (
    <Card title={title}>
      <Graph label={title ?? 'Step graph'} ids={Object.keys(definitions)} edges={edges} renderNode={renderNode} />
    </Card>
  );
}
