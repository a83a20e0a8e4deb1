import { dayMs } from '../../../core/calendar/day.ts';
import { isPlainDay } from '../delimited/spell-values.ts';
import { clockText } from '../native-values.ts';

/** What a number format makes of a number. A time shows no day, and a duration counts hours past 24. */
export type Look = 'number' | 'date' | 'time' | 'duration';

/** The serial numbers of 1970-01-01. */
export const epoch1900 = 25_569;
export const epoch1904 = 24_107;
/** Excel counts a 29 February 1900 that never was, and other programs do not, so they agree only from 1 March on. */
export const firstAgreedSerial = 61;

const within = (id: number, ...ranges: [number, number][]) => ranges.some(([low, high]) => id >= low && id <= high);

export function builtInLook(id: number): Look {
  if (id === 46) return 'duration';
  if (within(id, [18, 21], [32, 33], [45, 47])) return 'time';
  return within(id, [14, 22], [27, 36], [50, 58], [71, 81]) ? 'date' : 'number';
}

export function lookOf(formatCode: string): Look {
  const [positive = ''] = formatCode.replace(/"[^"]*"|[\\_*]./g, '').split(';');
  if (/\[(h+|m+|s+)\]/i.test(positive)) return 'duration';
  const letters = positive.replace(/\[[^\]]*\]|general|standard|am\/pm|a\/p/gi, '');
  // A unit that was left unquoted, as in 0.0 m, is no date.
  if (/[0#?]/.test(letters.replace(/s\.0+/gi, 's'))) return 'number';
  if (/[dy]/i.test(letters)) return 'date';
  return /[hs]/i.test(letters) ? 'time' : /m/i.test(letters) ? 'date' : 'number';
}

/** Milliseconds since 1970, or the text of a time or duration; undefined for a number that is neither. */
export function readSerial(serial: number, look: Look, epoch: number): number | string | undefined {
  if (!isPlainDay(serial - epoch)) return undefined;
  // Serials fall just short of the instant that was meant, so they are rounded.
  const ms = Math.round(serial * dayMs);
  const isTime = look === 'time' ? serial < 366 : ms >= 0 && ms < dayMs && epoch === epoch1900;
  if (look === 'duration' || isTime) return clockText(ms, 1000);
  const precedesLeapDay = epoch === epoch1900 && serial > 0 && serial < firstAgreedSerial - 1;
  return ms - (precedesLeapDay ? epoch - 1 : epoch) * dayMs;
}
