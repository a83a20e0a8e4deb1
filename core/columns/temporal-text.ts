export const msPerDay = 86_400_000;
/** Dates run from 0001-01-01 to 9999-12-31. */
export const firstDay = -719_162;
export const lastDay = 2_932_896;

const isoText = (ms: number) => (Math.abs(ms) <= 8.64e15 ? new Date(ms).toISOString() : undefined);

export const dateText = (day: number): string => isoText(day * msPerDay)?.slice(0, -14) ?? String(day);

/** ISO form in UTC, with microseconds only where there are some. */
export function timestampText(ms: number): string {
  const micros = Math.round((ms - Math.floor(ms)) * 1000);
  const text = isoText(Math.floor(ms) + (micros === 1000 ? 1 : 0)) ?? String(ms);
  return micros % 1000 === 0 ? text : `${text.slice(0, -1)}${String(micros).padStart(3, '0')}Z`;
}

const isoPattern =
  /^(\d{4})[-/](\d\d?)[-/](\d\d?)(?:[T ](\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d{1,9}))?)? ?(?:Z|UTC|([+-])(\d\d)(?::?(\d\d))?)?)?$/i;

/** Reads a year-first date with an optional time and offset; without an offset the time is UTC. NaN if it is not one. */
export function parseTimestamp(text: string): number {
  const parts = isoPattern.exec(text);
  if (!parts) return Number.NaN;
  const part = (index: number) => Number(parts[index] ?? 0);
  const midnight = new Date(0);
  midnight.setUTCFullYear(part(1), part(2) - 1, part(3));
  if (midnight.getUTCMonth() !== part(2) - 1 || part(4) > 23 || part(5) > 59 || part(6) > 59) return Number.NaN;
  const offset = (parts[8] === '-' ? -1 : 1) * (part(9) * 60 + part(10));
  const micros = Number((parts[7] ?? '').padEnd(6, '0').slice(0, 6));
  return midnight.getTime() + ((part(4) * 60 + part(5) - offset) * 60 + part(6)) * 1000 + micros / 1000;
}

/** The day as it is written, whatever time and offset follow it. NaN if the text is not a year-first date. */
export const parseDate = (text: string): number =>
  Number.isNaN(parseTimestamp(text)) ? Number.NaN : parseTimestamp(text.split(/[T ]/i, 1)[0]!) / msPerDay;
