import type { RunView } from '../../../core/api/responses/runs.ts';
import type { WrittenFields } from '../../../core/workflow/result-fields.ts';
import type { StepResult } from '../../../core/workflow/step-rules.ts';
import type { StepView } from '../../../core/workflow/view.ts';
import { flattenSteps } from '../../../core/workflow/view.ts';
import { pluralize } from '../../ui/text/numbers.ts';

type AnyResult = Required<Exclude<StepResult, Record<string, never>> | WrittenFields>;
type Keys<Union> = Union extends unknown ? keyof Union : never;
/** Every field that the result of any type of step can have, including the dataset versions that it wrote. */
type ResultFields = { [Key in Keys<AnyResult>]?: Extract<AnyResult, Record<Key, unknown>>[Key] };

/** A step that succeeded with a problem, such as rejected rows, is displayed as "Completed with errors". */
export const displayState = ({ state, reason }: StepView) =>
  state === 'success' && reason ? 'completed-with-errors' : state;

export const stepResult = (step: StepView) => (step.result ?? {}) as ResultFields;

/** A run keeps only a loop's running iterations, its latest one, and those that had errors. */
export const omitsIterations = ({ iterations = [] }: StepView) =>
  iterations.some(({ iteration }, at) => iteration > at + 1);

/** A short summary of a step's result, such as "120 rows". */
export function stepSummary(view: StepView): string | undefined {
  const { versions, tag, iterations } = stepResult(view);
  if (view.tasks) return pluralize(Object.keys(view.tasks).length, 'task');
  if (versions)
    return pluralize(
      versions.reduce((sum, { rowCount }) => sum + rowCount, 0),
      'row',
    );
  return iterations === undefined ? tag : pluralize(iterations, 'iteration');
}

export function rowsWritten(run: RunView): string | undefined {
  const last = flattenSteps(run.steps)
    .flatMap(({ view }) => stepResult(view).versions ?? [])
    .at(-1);
  return last && `${last.dataset} has ${pluralize(last.rowCount, 'row')}`;
}
