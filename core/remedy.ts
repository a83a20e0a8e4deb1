import type { JsonObject } from './json.ts';

/** A way on from a failure that only a person can settle. The portal shows it as a button, the command as a line. */
export type Remedy = {
  /** What it does, as an order: Read "amount" as text. */
  label: string;
  /** Fields to merge into the import or upload that failed, such as `{parse: {columnTypes: {amount: 'text'}}}`. */
  change: JsonObject;
  /** The change holds for one retry, and the job stays as it is. */
  once?: true;
  /** Set when the change is to a step of a project instead, counted from 0. */
  projectStep?: number;
  /** Set when the change is to the rules for one of the datasets that a publish or a script writes. */
  dataset?: string;
};

export const withOption = (label: string, parse: JsonObject): Remedy => ({ label, change: { parse } });

const isObject = (value: unknown): value is JsonObject =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Objects are merged at every depth. Anything else in `change`, a list too, takes the place of what was there. */
export function withChange<Options extends object>(options: Options, change: JsonObject): Options {
  const before = new Map(Object.entries(options));
  const changed = Object.entries(change).map(([key, value]) => {
    const old = before.get(key);
    return [key, isObject(value) && isObject(old) ? withChange(old, value) : value];
  });
  return { ...options, ...Object.fromEntries(changed) };
}
