import { Handle, type NodeProps, Position } from '@xyflow/react';
import { CircleAlert, Plus, ShieldOff, SkipForward } from 'lucide-react';
import { memo, useContext } from 'react';
import { NodeText } from '../../../ui/graph.tsx';
import { StateIcon, stateTone } from '../../../ui/state.tsx';
import type { StepKind } from '../../../ui/steps/step-form.ts';
import { stepKinds } from '../../../ui/steps/step-kinds.ts';
import { nameFromId, parentId } from '../model/step-tree.ts';
import { CanvasActions } from './canvas-actions.ts';
import { type Port, portSide, portSize, type StepNode } from './flow-elements.ts';
import { cardSize } from './geometry.ts';

export const KindIcon = ({ kind: { icon: Icon, family } }: { kind: StepKind }) => (
  <span className="kind-icon" data-family={family}>
    <Icon />
  </span>
);

const portStyle = (x: number, y: number) => ({ left: x - portSize / 2, top: y - portSize / 2 });

function OutputPort({ id, port: { output, x, y, isWired } }: { id: string; port: Port }) {
  const actions = useContext(CanvasActions);
  const side = output === 'error' ? 'error' : 'right';
  const relation = { success: 'after', error: 'for an error of' }[output] ?? `for the case ${output} of`;
  const label = `Add a step ${relation} ${nameFromId(id)}`;
  return (
    <>
      <Handle
        type="source"
        id={output}
        position={portSide(output)}
        isConnectable={Boolean(actions)}
        className={`port ${side} ${isWired ? 'wired' : ''}`}
        style={portStyle(x, y)}
        title={output === 'error' ? 'On an error' : output === 'success' ? 'On success' : output}
      />
      {actions && !isWired && (
        <button
          type="button"
          tabIndex={-1}
          className={`port-add nodrag ${side}`}
          style={{ left: x, top: y }}
          aria-label={label}
          title={label}
          onClick={(event) => {
            event.stopPropagation();
            actions.setPendingInsert({ parent: parentId(id), after: { from: id, output } });
          }}
        >
          <Plus />
        </button>
      )}
    </>
  );
}

function StepCard({ id, data }: Pick<NodeProps<StepNode>, 'id' | 'data'>) {
  const actions = useContext(CanvasActions);
  const { kind, summary, ports, cases, errors, loop, skip, ignoreError, runState } = data;
  const classes = ['step', loop && 'loop', skip && 'skipped', errors.length > 0 && 'invalid'].filter(Boolean).join(' ');
  return (
    <>
      <div
        className={classes}
        title={nameFromId(id)}
        data-family={stepKinds[kind]!.family}
        data-tone={runState && stateTone(runState.state)}
        data-state={runState?.state}
      >
        <div className="step-head">
          <KindIcon kind={stepKinds[kind]!} />
          <NodeText
            name={nameFromId(id)}
            detail={runState?.detail ? `${stepKinds[kind]!.label} · ${runState.detail}` : summary}
          />
          {skip && <SkipForward role="img" aria-label="It is skipped" />}
          {ignoreError && <ShieldOff role="img" aria-label="Its errors are ignored" />}
          {runState && <StateIcon state={runState.state} reason={runState.reason} />}
        </div>
        {cases.map(([tag, when]) => (
          <div key={tag} className="step-case">
            <code className="clip">{when}</code>
            <span className="clip">{tag}</span>
          </div>
        ))}
        {loop === 'empty' && actions && (
          <button
            type="button"
            tabIndex={-1}
            className="loop-add nodrag"
            aria-label={`Add a step inside ${nameFromId(id)}`}
            onClick={(event) => {
              event.stopPropagation();
              actions.setPendingInsert({ parent: id });
            }}
          >
            <Plus /> Add or drop a step
          </button>
        )}
        {errors.length > 0 && (
          <span className="step-errors" title={errors.join('\n')}>
            <CircleAlert /> {errors.length}
          </span>
        )}
      </div>
      <Handle
        type="target"
        position={Position.Left}
        isConnectable={Boolean(actions)}
        className="port in"
        style={portStyle(0, cardSize.line)}
      />
      {ports.map((port) => (
        <OutputPort key={port.output} id={id} port={port} />
      ))}
    </>
  );
}

export const StepNodeView = memo(StepCard, (before, now) => before.data === now.data);
