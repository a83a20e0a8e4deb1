import type { Column } from '../columns/column.ts';
import type { Frame } from './frame.ts';
import type { Cell } from './scalar.ts';
import type { Value, ValueType } from './value.ts';

/** Frozen for a run. */
export interface Clock {
  now: number;
  timeZone: string;
}

export interface RunContext extends Clock {
  /** Calls another function or operator on values. */
  call(name: string, ...args: Value[]): Value;
  readonly paysSurcharges: boolean;
  spend(work: number): void;
}

/**
 * A function on one row. A scalar parameter or result is a cell of its type (a boolean result may be a JS one);
 * lists, records and `any` are values. It calls `fail` where there is no result.
 */
export type Run = (...args: never[]) => Cell | Value;

/**
 * A faster way to the same results on whole columns, of which constants have one row. It returns undefined
 * to leave a batch to `run`.
 */
export type Kernel = (args: Column[], frame: Frame, site: Site, clock: Clock) => Column | undefined;

/** One signature of a function or operator. Entries that share a name are tried in order. */
export interface Entry {
  /** As `left(text, count?: integer): text`; signature.ts has the kinds. A parameter named as its kind needs no kind. */
  signature: string;
  aliases?: string;
  summary: string;
  /** An expression and its result as text. Examples run on 2027-01-03 at 09:30 UTC in Europe/Paris. */
  example: [source: string, result: string | null];
  run?: Run;
  /** In place of `run`, for a function that needs to know its types or the run. */
  make?: (site: Site, context: RunContext) => Run;
  /** In place of `run`, for what decides which of its arguments count. Both evaluators know these. */
  form?: 'if' | 'coalesce' | 'if_error' | 'is_error' | 'and' | 'or';
  kernel?: Kernel;
  /** Its result is a number, but it works on integers and decimals as they are unless an argument is a number too. */
  takesExact?: true;
  /** It rounds its first argument, whose arithmetic is therefore worked out exactly: see fractions.ts. */
  rounds?: true;
  /** It gives instants instead of clock times where its text comes from a column that is known to hold offsets. */
  followsOffsets?: true;
  /** The function sees nulls. Otherwise a null argument gives null. */
  seesNulls?: true;
  /** The result's type, where the signature cannot say it. `constant` gives an argument's value if it is known. */
  returns?: (params: ValueType[], constant: (index: number) => Value | undefined) => ValueType;
  /** By parameter name: calls `fail` on text that could never work, which makes a literal a fault on save. */
  vet?: Record<string, (text: string) => unknown>;
  /** The result when values of unforeseen types fit no signature. */
  onMismatch?: boolean;
  /** Whether, with this many arguments, the result depends on the run's time or zone. */
  readsClock?: (count: number) => boolean;
  /** The work for each unit of its arguments' weight: 1 if left out, and 0 if their size does not matter. */
  effort?: number;
  /** Work that grows faster than the arguments do. Only a workflow is charged for it: its tenant waits meanwhile. */
  surcharge?: (...args: never[]) => number;
}

/** An entry chosen for the types at one call. */
export interface Site {
  entry: Entry;
  /** The type that each argument is cast to. */
  params: ValueType[];
  type: ValueType;
  /** Positions of counts that may have a fraction, which is dropped. */
  fractional: number[];
}

export function cellFunction(site: Site, context: RunContext): (...args: (Cell | Value)[]) => Cell | Value {
  const run = (site.entry.run ?? site.entry.make!(site, context)) as (...args: (Cell | Value)[]) => Cell | Value;
  if (site.fractional.length === 0) return run;
  return (...args) =>
    run(...args.map((arg, at) => (arg && site.fractional.includes(at) ? Math.trunc(arg as number) : arg)));
}
