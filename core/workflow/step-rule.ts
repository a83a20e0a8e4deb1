import { z } from 'zod';
import type { Value, ValueType } from '../expression/value.ts';
import type { IssuePath } from '../fault.ts';
import type { Json, JsonObject } from '../json.ts';
import type { Connection } from '../model/connection.ts';
import type { ExportTarget } from '../model/export.ts';
import type { TestOptions } from '../model/launch.ts';
import type { LoadRules } from '../model/load-rules.ts';
import { description, name } from '../model/name.ts';
import { type LoadSettings, type LogLevel, preferences, type ScriptSettings } from '../model/preferences.ts';
import type { Schedule } from '../model/schedule.ts';
import type { Source } from '../model/source.ts';
import type { Formula } from '../model/variables.ts';
import { workflowLimits } from './limits.ts';

export const commonFields = {
  description: description.optional(),
  after: z.array(z.string()).max(workflowLimits.steps).optional(),
  skip: z.boolean().optional(),
  ignoreError: z.boolean().optional(),
  environment: name.optional(),
  preferences: preferences.optional(),
};

export const stepSchema = <Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.strictObject({ type: z.literal(type), ...shape, ...commonFields });

/** Something that a step names at `path`, and what the step does with it. `name` is undefined for an unset field. */
export type StepReference = { name: string | undefined; path: IssuePath } & (
  | { noun: 'dataset'; role: 'reads' | 'uses' }
  /** `ignoresRange` is true if the step writes the same rows whatever the run's date range is. */
  | { noun: 'dataset'; role: 'writes'; rules: LoadRules; ignoresRange?: boolean }
  /** `source` is the file or table that the step reads, and `type` is the type of connection that it requires. */
  | { noun: 'connection'; role: 'reads' | 'uses'; source?: Source; type?: Connection['type'] }
  /** An export of `dataset`, which is itself loaded by `rules`. */
  | { noun: 'connection'; role: 'writes'; target: ExportTarget; dataset: string; rules: LoadRules }
  | { noun: 'project' | 'calendar'; role: 'uses' }
  | { noun: 'job'; role: 'runs' }
);

/** A step reports its expressions here, in the order of evaluation. `seesResponse` puts `response` in scope. */
export interface ExpressionScope {
  isNested: boolean;
  isInChain: boolean;
  /** Reports every string in `value`, at any depth, as text that may contain `${…}`. */
  template(path: IssuePath, value: unknown, seesResponse?: boolean): void;
  condition(path: IssuePath, formula: Formula | undefined, seesResponse?: boolean): void;
  /** A condition on the rows of a dataset. Its columns are not known, so only the results that it reads are checked. */
  rowCondition(path: IssuePath, formula: string | undefined): void;
  /** Returns the formula's type. A formula that is not enabled is not checked. */
  value(path: IssuePath, formula: Formula, isEnabled?: boolean): ValueType;
  /** Declares a variable that the step sets, for its later expressions and for the steps after it. */
  define(variable: string | undefined, type: ValueType): void;
  issue(path: IssuePath, message: string): void;
}

/** What the tenant must arrange for a task. */
export interface TaskNeeds {
  /** A heavy task moves data, so its run needs a concurrency slot. Other tasks only send requests and wait. */
  heavy?: boolean;
  reads?: string[];
  /** The task locks these datasets while it works. */
  writes?: string[];
  connections?: (string | undefined)[];
  /** The task writes to its connections, and so needs the right to export to them. */
  exports?: boolean;
  /** The task polls until something arrives. It sees unapproved versions, and errors never use up its retries. */
  polls?: boolean;
}

/** The functions and facts of the run that a step can use. */
export interface StepContext {
  now: number;
  test?: TestOptions;
  /** The name of the current task of the nearest chain around the step. */
  chainTask?: string;
  /** `locals` are variables that hide the run's own. */
  evaluate(formula: Formula, locals?: Map<string, Value>): Value;
  isTrue(condition: Formula): boolean;
  assign(variables: Iterable<[string, Value]>): void;
  /** The default level is info, or debug inside a loop. */
  log(message: () => string, level?: LogLevel): void;
  loadSettings(): LoadSettings;
  scriptSettings(): ScriptSettings;
  nextOccurrence(schedule: Schedule): number | undefined;
  callbackUrl(): string;
  /** Removes and returns the callback that arrived before the step began, if one did. */
  takeEarlyCallback(): JsonObject | undefined;
}

/** What the engine does next with a step. */
export type StepAction<Work = never, Result = JsonObject> =
  | { type: 'succeed'; result?: Result; tag?: string }
  | { type: 'start-task'; work: Work }
  /** The step waits until the time `until`, or until the task `work` ends, or, with neither set, for a callback. */
  | { type: 'wait'; code: string; message: string; until?: number; work?: Work; result?: Result }
  | { type: 'request-approval'; message?: string; dataset?: string }
  | { type: 'start-job'; job: string; variables: Record<string, Value> }
  | { type: 'run-body' }
  | { type: 'break'; interruptWaits?: boolean };

/** Turns a map from task kind to payload into the union of stored tasks: each payload with its `kind`. */
export type WorkIn<Payloads> = { [Kind in keyof Payloads]: { kind: Kind } & Payloads[Kind] }[keyof Payloads];

/** One type of workflow step, apart from its task handler and its form. See docs/internals/steps.md. */
export interface StepRule<Definition extends z.ZodType, Result extends z.ZodObject, Payloads> {
  definition: Definition;
  /**
   * The fields that later steps read as `steps.NAME.FIELD`, each with a description. The compiler checks `begin` and
   * handlers against it, and a job's expressions are checked against it on save.
   */
  result: Result;
  /** For a step whose definition decides which fields of `result` it has. */
  resultNames?(step: z.infer<Definition>): (keyof Result['shape'] & string)[];
  references(step: z.infer<Definition>): StepReference[];
  expressions(step: z.infer<Definition>, scope: ExpressionScope): void;
  /** The HTTP requests that the definition describes, the main one first. Credentials in them are masked in logs. */
  requests(step: z.infer<Definition>): { url?: string; headers?: Record<string, string>; body?: Json }[];
  /**
   * A test run executes a step with `none` or `isolated` effects. An `isolated` step's handler must write only to the
   * test's storage. An `external` step runs only if the test's `calls` option is on, and a `stream` step never runs.
   */
  sideEffects(step: z.infer<Definition>): 'none' | 'isolated' | 'external' | 'stream';
  /** Whether the step's tasks always have a timeout, have one only if a preference sets it, or are not timed. */
  timeout(step: z.infer<Definition>): 'required' | 'optional' | 'none';
  /** The kinds of task that the step starts. Each function's parameter is the payload that its handler receives. */
  tasks: { [Kind in keyof Payloads]: (payload: Payloads[Kind]) => TaskNeeds };
  /** Returns the step's first action. A thrown `Fault` fails the step. */
  begin(step: z.infer<Definition>, context: StepContext): StepAction<WorkIn<Payloads>, z.infer<Result>>;
  /** For a step that handles its callback itself. Otherwise the callback is passed to the step's task. */
  onCallback?(step: z.infer<Definition>, context: StepContext, payload: JsonObject): StepAction;
  /** For a step that also receives progress reports as callbacks. Otherwise the first callback is final. */
  isFinalCallback?(step: z.infer<Definition>, context: StepContext, payload: JsonObject): boolean;
  /** For a step whose errors offer a remedy (a suggested fix) for one retry. `change` applies it to the options. */
  withRemedy?(work: WorkIn<Payloads>, change: <T extends object>(options: T, dataset?: string) => T): WorkIn<Payloads>;
}

/** Returns its argument. The call only lets the compiler infer the rule's type parameters. */
export const stepRule = <Definition extends z.ZodType, Result extends z.ZodObject, Payloads>(
  rule: StepRule<Definition, Result, Payloads>,
) => rule;

/** The members of a control step: one that only steers the run, and so starts no task. */
export const controlStep = {
  result: z.object({}),
  references: () => [],
  requests: () => [],
  sideEffects: () => 'none' as const,
  timeout: () => 'none' as const,
  tasks: {},
};
