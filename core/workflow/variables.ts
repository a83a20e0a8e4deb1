import { evaluateFormula } from '../expression/formula.ts';
import {
  convertValue,
  dateValue,
  recordValue,
  timestampValue,
  type Value,
  valueFromJson,
  valueToJson,
} from '../expression/value.ts';
import { Fault } from '../fault.ts';
import type { DayRange } from '../model/date-range.ts';
import type { Job } from '../model/job.ts';
import type { Step } from '../model/step.ts';
import type { Formula } from '../model/variables.ts';
import { type Cursor, cursorAt, isChainTask, labelIn, type Scope } from './cursor.ts';
import { checkVariableSize, workflowLimits } from './limits.ts';
import type { RunContext } from './protocol.ts';
import type { Variables } from './state.ts';
import { completeResult } from './step-results.ts';
import { measureJson, type Tick } from './tick.ts';

export const takesCallback = (step: Step) => 'callback' in step && step.callback !== undefined;

/** Yields the step and then the containers around it, from the inside out. */
function* selfAndAncestors(cursor: Cursor): Generator<Cursor> {
  for (let each: Cursor | undefined = cursor; each; each = each.parent) yield each;
}

/** Builds the variable `steps` or `callbacks`. For speed, it holds only the steps that the expression `text` names. */
function mentionedSteps(cursor: Cursor, text: string, valueFor: (cursor: Cursor) => Value | undefined): Value {
  // Later entries win: a loop's step hides an outer one, but a chain's task that shares a step's name does not.
  const scopes = [...selfAndAncestors(cursor)].reverse();
  const entries = [...scopes.filter(isChainTask), ...scopes.filter((scope) => !isChainTask(scope))].flatMap((scope) =>
    scope.graph.names.flatMap((name, position) => {
      const value = text.includes(name) ? valueFor(cursorAt(scope, position)) : undefined;
      return value === undefined ? [] : [[name, value] as const];
    }),
  );
  return recordValue(Object.fromEntries(entries));
}

/** Throws if an expression reads a truncated `event.paths`, because it would silently miss files. */
function eventPaths(files: string[], text: string): Value {
  const max = workflowLimits.eventPaths;
  if (files.length > max && /\bevent\W+paths\b/.test(text)) {
    const advice = 'Import them by a pattern, with the mode add-new-only.';
    throw new Fault('too-many-files', `More than ${max} files arrived, which event.paths cannot list. ${advice}`);
  }
  return files.slice(-max);
}

/** Throws if `text` reads a body that was too long to keep. Step names need no escaping in a regular expression. */
function stepValue({ context }: Tick, { node, step }: Cursor, text: string): Value {
  const { name, state, cause, result } = step;
  if (result?.bodyTooLong && new RegExp(`\\bsteps\\W+${name}\\W+body\\b`).test(text)) {
    const advice = 'Give that step a variable, which holds up to 256,000 characters, and read that.';
    throw new Fault(
      'body-too-long',
      `The response body of the step "${name}" is longer than the 64 KB that a step's result keeps. ${advice}`,
    );
  }
  const fields = completeResult(node.step, result, context.latestVersion);
  return valueFromJson({ ...fields, state, error: state === 'error' ? cause!.message : null });
}

export const runValue = (run: Omit<RunContext['run'], 'timeZone'>) =>
  recordValue({
    id: run.id,
    job: run.job,
    trigger: run.trigger,
    startedAt: timestampValue(run.startedAt),
    scheduledFor: timestampValue(run.scheduledFor ?? run.startedAt),
  });

export const dateRangeValue = (range?: DayRange) =>
  recordValue({ from: range ? dateValue(range.from) : null, to: range ? dateValue(range.to) : null });

function systemVariable(tick: Tick, cursor: Cursor, name: string, text: string): Value | undefined {
  const { context } = tick;
  const { run } = context;
  switch (name) {
    case 'run':
      return runValue(run);
    case 'dateRange':
      return dateRangeValue(run.dateRange);
    case 'event':
      return recordValue({ path: valueFromJson(run.files?.at(-1) ?? null), paths: eventPaths(run.files ?? [], text) });
    case 'steps':
      return mentionedSteps(cursor, text, (each) => stepValue(tick, each, text));
    case 'callbacks':
      return mentionedSteps(cursor, text, (each) =>
        takesCallback(each.node.step) ? valueFromJson(context.callbackUrl(labelIn(each, each.node.name))) : undefined,
      );
    default:
      return undefined;
  }
}

/** Returns null for an unset variable. Names are checked on save, so only a path that was not taken sets that one. */
export function readVariable(tick: Tick, cursor: Cursor, name: string, text: string): Value {
  for (let each: Cursor | undefined = cursor; each; each = each.parent) {
    if (name === 'task' && isChainTask(each)) return valueFromJson(each.node.name);
    if (Object.hasOwn(each.frame.variables, name)) return each.frame.variables[name]!;
  }
  return systemVariable(tick, cursor, name, text) ?? null;
}

export function evaluate(tick: Tick, cursor: Cursor, formula: Formula, locals?: Map<string, Value>): Value {
  const text = String(formula);
  const { startedAt, timeZone } = tick.context.run;
  const read = (name: string) => (locals?.has(name) ? locals.get(name) : readVariable(tick, cursor, name, text));
  return evaluateFormula(text, read, { now: startedAt, timeZone }, tick.allowance);
}

export function isTrue(tick: Tick, cursor: Cursor, formula: Formula): boolean {
  const value = valueToJson(evaluate(tick, cursor, formula));
  if (value === null || typeof value === 'boolean') return value === true;
  const shown = JSON.stringify(value).slice(0, 80);
  throw new Fault('type-mismatch', `The condition "${formula}" returned ${shown}, not true or false.`);
}

/** Returns a snapshot of all the variables that a step can see, for its task or child run. */
export function visibleVariables(tick: Tick, cursor: Cursor): Variables {
  const text = JSON.stringify(cursor.node.step);
  const names = [...selfAndAncestors(cursor)].flatMap((each) => [
    ...Object.keys(each.frame.variables),
    ...(isChainTask(each) ? ['task'] : []),
  ]);
  names.push('run', 'dateRange', 'event', 'steps', 'callbacks');
  return Object.fromEntries(names.map((name) => [name, readVariable(tick, cursor, name, text)]));
}

export function toDeclaredType(types: Job['variableTypes'], name: string, value: Value): Value {
  return types && Object.hasOwn(types, name) ? convertValue(value, types[name]!) : value;
}

/** Iterations that run in parallel do not share the variables that they define. */
export const isParallelLoop = (step: Step) => step.type === 'for-each' && (step.concurrency ?? 1) > 1;

function owningScope(cursor: Cursor, name: string): Scope {
  const scopes = [...selfAndAncestors(cursor)];
  return (
    scopes.find(({ frame }) => Object.hasOwn(frame.variables, name)) ??
    scopes.find(({ parent }) => !parent || isParallelLoop(parent.node.step))!
  );
}

/** Sets all the variables or none. A variable with a declared type is converted to it. */
export function assign(tick: Tick, cursor: Cursor, values: Iterable<[string, Value]>) {
  const entries = [...values].map(
    ([name, value]) => [name, toDeclaredType(tick.context.variableTypes, name, value)] as const,
  );
  for (const [name, value] of entries) checkVariableSize(name, value, measureJson(tick, value));
  for (const [name, value] of entries) owningScope(cursor, name).frame.variables[name] = value;
}
