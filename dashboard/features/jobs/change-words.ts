import { isObject } from '../../../core/json.ts';
import type { Job } from '../../../core/model/job.ts';
import type { Step } from '../../../core/model/step.ts';
import type { Path } from '../../api/errors.ts';
import { writeValue } from '../../ui/editor/describe-value.ts';
import type { Difference } from '../../ui/editor/merge.ts';
import { type FieldOverride, overrideAt } from '../../ui/schema-form/overrides.ts';
import { stepForms, stepLabel } from '../../ui/steps/step-kinds.ts';
import { describePath, fieldLabel, hasNamedItems, modeLabels, strategyLabels } from '../../ui/text/form-words.ts';

/** The innermost step that a path leads to or into, and the rest of the path. */
function locate(holder: Job | Step, path: Path): { step?: Step; keys: Path } {
  const step = 'type' in holder ? (holder as Step) : undefined;
  if (path[0] === 'task' && step?.type === 'chain' && isObject(step.task)) return locate(step.task, path.slice(1));
  const inner = path[0] === 'steps' && path.length > 1 && 'steps' in holder && holder.steps?.[path[1]!];
  return inner && isObject(inner) ? locate(inner as Step, path.slice(2)) : { step, keys: path };
}

const locateInJob = ({ steps }: Job, path: Path) => locate({ steps }, path);

/** What a step's form says about the field at a path. */
function formField(job: Job, path: Path): FieldOverride {
  const { step, keys } = locateInJob(job, path);
  if (!step || !Object.hasOwn(stepForms, step.type)) return {};
  return overrideAt(stepForms[step.type], keys.map((key) => (typeof key === 'number' ? '*' : key)).join('.'));
}

const labelAt = (job: Job, path: Path) => formField(job, path).label ?? fieldLabel(path);

/** The labels of the choices of a field. A field with `alternatives` labels kinds of value, not values. */
function choicesAt(job: Job, path: Path): Record<string, string> {
  const key = path.at(-1);
  const { options, alternatives } = formField(job, key === 'type' ? path.slice(0, -1) : path);
  return { ...(key === 'mode' && modeLabels), ...(key === 'write' && strategyLabels), ...(!alternatives && options) };
}

/** Whether a path leads to or into names and data that the user wrote, which are shown as they are. */
const isUsersOwn = (keys: Path) =>
  keys.some((key) => (key !== 'steps' && hasNamedItems(key)) || key === 'body' || key === 'items');

function write(job: Job, path: Path, value: unknown, isNested = false): string {
  const { step, keys } = locateInJob(job, path);
  if (isUsersOwn(keys) || value === null) return writeValue(value, isNested);
  if (typeof value !== 'object') {
    const choices = choicesAt(job, path);
    return Object.hasOwn(choices, String(value)) ? choices[String(value)]! : writeValue(value);
  }
  const isStep = step !== undefined && keys.length === 0;
  const parts = Object.entries(value).flatMap(([key, inner], at) => {
    if (Array.isArray(value)) return write(job, [...path, at], inner, true);
    if (inner === undefined) return [];
    if (isStep && key === 'type') return [];
    const label = keys.at(-1) === 'steps' ? key : labelAt(job, [...path, key]);
    // "Approval: Yes" would only repeat the step's kind.
    if (isStep && inner === true && label === stepLabel(step)) return [];
    return `${label}: ${write(job, [...path, key], inner, true)}`;
  });
  if (isStep) parts.unshift(stepLabel(step));
  if (parts.length === 0) return 'Empty';
  const text = parts.join(Array.isArray(value) ? ', ' : ' · ');
  return isNested && (parts.length > 1 || (!isStep && !Array.isArray(value))) ? `(${text})` : text;
}

/** Puts the differences between two definitions of a job into the words of the forms, as props of `DifferenceList`. */
export const inFormWords = (list: Difference[], was: Job, now: Job) => ({
  list: list.map(({ path, before, after }) => ({
    path,
    before: before === undefined ? undefined : write(was, path, before),
    after: after === undefined ? undefined : write(now, path, after),
  })),
  label: (path: Path) => describePath(path, (field) => labelAt(now, field)),
});
