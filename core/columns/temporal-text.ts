import { dayMs, dayNumberOf, daysInMonth, dayText, twoDigits } from '../calendar/day.ts';

export const firstDay = dayNumberOf(1, 1, 1);
export const lastDay = dayNumberOf(9999, 12, 31);

/** ISO form in UTC, with microseconds only where there are some. */
export function timestampText(ms: number): string {
  const micros = Math.round((ms - Math.floor(ms)) * 1000) % 1000;
  const whole = micros === 0 ? Math.round(ms) : Math.floor(ms);
  const day = Math.floor(whole / dayMs);
  const time = whole - day * dayMs;
  const seconds = (time / 1000) | 0;
  const clock = `${twoDigits((seconds / 3600) | 0)}:${twoDigits(((seconds / 60) | 0) % 60)}:${twoDigits(seconds % 60)}`;
  const fraction = micros === 0 ? 1000 + (time % 1000) : 1e6 + (time % 1000) * 1000 + micros;
  return `${dayText(day)}T${clock}.${String(fraction).slice(1)}Z`;
}

const isoPattern =
  /^(\d{4})[-/](\d\d?)[-/](\d\d?)(?:[T ]([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d)(?:[.,](\d{1,9}))?)? ?(?:Z|UTC|([+-])(\d\d)(?::?(\d\d))?)?)?$/i;

function dayOfParts(parts: RegExpExecArray | null): number {
  if (!parts) return Number.NaN;
  const [year, month, day] = [+parts[1]!, +parts[2]!, +parts[3]!];
  const exists = year >= 1 && month >= 1 && month <= 12 && day >= 1 && day <= daysInMonth(year, month);
  return exists ? dayNumberOf(year, month, day) : Number.NaN;
}

/** Reads a year-first date with an optional time and offset; without an offset the time is UTC. NaN if it is not one. */
export function parseTimestamp(text: string): number {
  const parts = isoPattern.exec(text);
  if (!parts) return Number.NaN;
  const part = (index: number) => Number(parts[index] ?? 0);
  const offset = (parts[8] === '-' ? -1 : 1) * (part(9) * 60 + part(10));
  const micros = parts[7] ? Number(parts[7].padEnd(6, '0').slice(0, 6)) : 0;
  return dayOfParts(parts) * dayMs + ((part(4) * 60 + part(5) - offset) * 60 + part(6)) * 1000 + micros / 1000;
}

/** The day as it is written, whatever time and offset follow it. NaN if the text is not a year-first date. */
export const parseDate = (text: string): number => dayOfParts(isoPattern.exec(text));
