import { type ReactNode, useEffect, useRef } from 'react';
import type { ChainStep } from '../../../../core/model/step.ts';
import { inlineLinks } from '../../../../core/workflow/chain.ts';
import { useFullList } from '../../../api/queries.ts';
import { Notice } from '../../../ui/feedback.tsx';
import { Collapsible, Select, toOptions } from '../../../ui/forms/fields.tsx';
import { FieldScope, useField } from '../../../ui/forms/form-state.tsx';
import { Graph } from '../../../ui/graph.tsx';
import { Card } from '../../../ui/page.tsx';
import { stepKind, stepKinds } from '../../../ui/steps/step-kinds.ts';
import { pluralize } from '../../../ui/text/numbers.ts';
import { EnvironmentAndPreferences } from '../../jobs/preference-fields.tsx';
import { asChainTask, ignoresTaskName, withLikelyTask } from '../model/chain-tasks.ts';
import { FailureFields } from './execution.tsx';

const taskShape = { width: 84, height: 26, line: 13 };

function TaskGraph({ step }: { step: ChainStep }) {
  const links = inlineLinks(step);
  if (!links) return null;
  const { tasks, parents } = links;
  const edges = tasks.flatMap((to, at) => parents[at]!.map((from) => ({ from: tasks[from]!, to })));
  return (
    <Card title={pluralize(tasks.length, 'task')}>
      <Graph
        label="The order of the tasks"
        ids={tasks}
        edges={edges}
        shape={taskShape}
        renderNode={(task) => (
          <span className="node task clip" title={task}>
            {task}
          </span>
        )}
      />
    </Card>
  );
}

/** Chooses to run jobs when the user enters a table of their names. Merely opening the step changes nothing. */
function useLikelyTask(step: ChainStep, hasTables: boolean) {
  const { set } = useField<ChainStep['task']>('task');
  const jobs = useFullList('GET /jobs').data;
  const tables = JSON.stringify([step.first, step.next]);
  const considered = useRef(new Set([tables]));
  useEffect(() => {
    if (!jobs || !hasTables || considered.current.has(tables)) return;
    considered.current.add(tables);
    const { task } = withLikelyTask(
      step,
      jobs.map(({ name }) => name),
    );
    if (task !== step.task) set(task);
  });
}

/** What a chain's form has below its tables: their graph, and the step of each task, whose fields are `children`. */
export function ChainTaskFields({ step, children }: { step: ChainStep; children: ReactNode }) {
  const { set } = useField<ChainStep['task']>('task');
  const hasTables = !useField().errors.some(({ keys }) => keys[0] === 'first' || keys[0] === 'next');
  const kinds = stepKinds.filter(({ initial }) => initial.type !== 'break');
  useLikelyTask(step, hasTables);
  return (
    <>
      {hasTables && <TaskGraph step={step} />}
      <fieldset className="stack task-form">
        <legend>What each task does</legend>
        <Select
          label="Type of task"
          hint="The task's name is in the variable task."
          options={toOptions(kinds.map(({ label }) => label))}
          value={stepKind(step.task).label}
          onChange={(chosen) => set(asChainTask(kinds.find(({ label }) => label === chosen)!.initial))}
        />
        {ignoresTaskName(step.task) && (
          <Notice tone="warn">Nothing here uses the variable task, so every task would do the same.</Notice>
        )}
        <FieldScope at="task" keepEmpty>
          {children}
          <Collapsible label="How each task runs">
            <FailureFields />
            <EnvironmentAndPreferences isForStep />
          </Collapsible>
        </FieldScope>
      </fieldset>
    </>
  );
}
