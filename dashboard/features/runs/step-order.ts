import type { Steps } from '../../../core/model/step.ts';
import { compileGraph, dependencyOrder } from '../../../core/workflow/graph.ts';
import type { LabelledStep, StepView } from '../../../core/workflow/view.ts';

type Views = Record<string, StepView>;

const instantOf = (at: string | undefined) => (at === undefined ? Number.MAX_SAFE_INTEGER : Date.parse(at));

/** A chain's tasks have no definitions that say what follows what, so their times decide. */
const byTime = ([, one]: [string, StepView], [, other]: [string, StepView]) =>
  instantOf(one.startedAt) - instantOf(other.startedAt) || instantOf(one.finishedAt) - instantOf(other.finishedAt);

function siblingsInOrder(views: Views, definitions: Steps | undefined) {
  const entries = Object.entries(views);
  if (!definitions) return entries.sort(byTime);
  const graph = compileGraph(definitions);
  const ranks = new Map(dependencyOrder(graph).map((position, rank) => [graph.names[position], rank]));
  return entries.sort(([one], [other]) => (ranks.get(one) ?? ranks.size) - (ranks.get(other) ?? ranks.size));
}

/** Lists a run's steps as `flattenSteps` does, but each after the steps that it follows, however the job lists them. */
export function stepsInRunOrder(views: Views, definitions: Steps | undefined, prefix = '', depth = 0): LabelledStep[] {
  return siblingsInOrder(views, definitions).flatMap(([name, view]) => {
    const label = prefix + name;
    const definition = definitions?.[name];
    const body = definition && 'steps' in definition ? definition.steps : undefined;
    return [
      { label, name, depth, view },
      ...stepsInRunOrder(view.tasks ?? {}, undefined, `${label}/`, depth + 1),
      ...(view.iterations ?? []).flatMap(({ iteration, steps }) =>
        stepsInRunOrder(steps, body, `${label}[${iteration}]/`, depth + 1),
      ),
    ];
  });
}
