import { defaultWorkingWeekdays } from '../../../core/calendar/day.ts';
import type { Path } from '../../api/errors.ts';

// What comparing and merging must know about particular lists, because the JSON does not say it.

/** A form that also asks for a name keeps the other fields under `definition`. */
export const withinDefinition = (path: Path) => (path[0] === 'definition' ? path.slice(1) : path);

const topLevelDefaults = new Map<unknown, unknown[]>([
  ['workingWeekdays', defaultWorkingWeekdays],
  ['holidays', []],
  ['recipients', []],
  ['notifications', []],
  ['triggers', []],
]);

/** The list that an absent field stands for, if that is known. Elsewhere it may mean anything, such as "all columns". */
export function defaultListAt(path: Path): unknown[] | undefined {
  const [key, ...rest] = withinDefinition(path);
  if (rest.length === 0) return topLevelDefaults.get(key);
  return path.at(-3) === 'steps' && path.at(-1) === 'after' ? [] : undefined;
}

/** Whether the path leads to a calendar's holidays, or to one of them. Each is one line on the form, and stays whole. */
export const isInHolidays = (path: Path) => withinDefinition(path)[0] === 'holidays';
