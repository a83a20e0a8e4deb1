import type { RunView } from '../../../../core/api/responses/runs.ts';
import { evaluateFormula } from '../../../../core/expression/formula.ts';
import { type Value, valueFromJson } from '../../../../core/expression/value.ts';
import { Fault } from '../../../../core/fault.ts';
import type { Job } from '../../../../core/model/job.ts';
import type { Step } from '../../../../core/model/step.ts';
import { completeResult } from '../../../../core/workflow/step-results.ts';
import { dateRangeValue, runValue, toDeclaredType } from '../../../../core/workflow/variables.ts';
import { flattenSteps } from '../../../../core/workflow/view.ts';
import type { Path } from '../../../api/errors.ts';
import { childId, nameFromId, stepAt, walkSteps } from './step-tree.ts';

/**
 * Sample variables for previewing an expression in a step: the job's variables, the last test's results, the first item
 * of each enclosing loop, and earlier assignments. Variables that cannot be evaluated are omitted.
 */
export function sampleAt(name: string, job: Job, id: string, keys: Path, test: RunView | undefined, timeZone = 'UTC') {
  const clock = { now: Date.now(), timeZone };
  const today = new Date(clock.now).toISOString().slice(0, 10);
  const views = new Map(flattenSteps(test?.steps ?? {}).map(({ name, view }) => [name, view]));
  const results = [...walkSteps(job.steps)].flatMap(([id, step]) => {
    const view = views.get(nameFromId(id));
    if (!view) return [];
    const { state, result, message } = view;
    const fields = completeResult(step, result, () => undefined);
    return [[nameFromId(id), { ...fields, state, error: state === 'error' ? message : null }]];
  });
  const values = new Map<string, Value>([
    ['dateRange', dateRangeValue(test?.dateRange ?? { from: today, to: today })],
    ['run', runValue({ id: test?.id ?? 'run-id', job: name, trigger: 'portal', startedAt: clock.now })],
  ]);
  if (test) values.set('steps', valueFromJson(Object.fromEntries(results)));
  function trySetVariable(variable: string, compute: () => Value | undefined) {
    try {
      const value = compute();
      if (value !== undefined) return void values.set(variable, toDeclaredType(job.variableTypes, variable, value));
    } catch (error) {
      if (!(error instanceof Fault)) throw error;
    }
    values.delete(variable);
  }
  const evaluate = (formula: unknown) => evaluateFormula(String(formula), (variable) => values.get(variable), clock);
  for (const [variable, value] of Object.entries({ ...test?.variables, ...job.variables }))
    trySetVariable(variable, () => valueFromJson(value));

  let step: Step | undefined;
  let at = '';
  for (const part of id.split('/')) {
    if (step?.type === 'for-each') {
      const { items } = step;
      trySetVariable(step.variable, () => [Array.isArray(items) ? valueFromJson(items) : evaluate(items)].flat()[0]);
    }
    at = childId(at, part);
    step = stepAt(job, at);
  }
  if (step?.type === 'expression') {
    for (const { variable, value, enabled } of step.assignments.slice(0, Number(keys[1])))
      if (enabled !== false) trySetVariable(variable, () => evaluate(value));
  }
  return { values: Object.fromEntries(values), timeZone };
}
