import { dayNumber, formatDay, isDay } from '../../../core/calendar/day.ts';
import { sameJson } from '../../../core/json.ts';
import type { HolidayCalendar } from '../../../core/model/calendar.ts';
import { quote } from '../../ui/text/lists.ts';

// A calendar's holidays as text. Every date on a line starts a holiday, and the words after it are its name.

export type Holidays = NonNullable<HolidayCalendar['holidays']>;

// These match more than a calendar accepts, so that a date in another form is refused and does not become a name.
const fullDate = String.raw`(?<![\w/.-]\d|\w)\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}(?!\w)`;
/** A date without a year counts only where an item starts, since a name such as "Open 10-12" can look like one. */
const yearlyDate = String.raw`(?<=(?:^|[,;\t|]|\d |\d (?:and|to|[-–&]) ) *)\d{1,2}[-/.]\d{1,2}(?![\w/.-])`;
const quotedName = /(?<=^|[\s,;])"(?:[^"]|"")*"(?= *(?:[,;\t]|$))/.source;
const dateOrQuotedName = new RegExp(`${quotedName}|(${fullDate}|${yearlyDate})`, 'g');

const rangeMark = /^ *(?:to|until|[-–—]|\.\.+) *$/i;
const maxRangeDays = 366;

function readName(text: string) {
  const name = text.replace(/^[\s,;|:]*(?:[-–] )?|[\s,;|:]+$/g, '');
  if (/^".*"$/.test(name)) return name.slice(1, -1).replaceAll('""', '"');
  return /^(and|&)$/i.test(name) ? '' : name;
}

/** Lists the days of a range. A range that makes no sense is returned as one text, which the server refuses. */
function daysBetween(from: string, to: string) {
  const length = isDay(from) && isDay(to) ? dayNumber(to) - dayNumber(from) + 1 : 0;
  if (length < 1 || length > maxRangeDays) return [`${from} to ${to}`];
  return Array.from({ length }, (_, at) => formatDay(dayNumber(from) + at));
}

function readLine(line: string): Holidays {
  const dates = [...line.matchAll(dateOrQuotedName)].filter((match) => match[1]);
  if (dates.length === 0) return readName(line) ? [line.trim()] : [];
  const textAfter = (at: number) => line.slice(dates[at]!.index + dates[at]![0].length, dates[at + 1]?.index);
  const textBefore = (at: number) => (at > 0 ? textAfter(at - 1) : line.slice(0, dates[0]!.index));
  const areNamesFirst = readName(textBefore(0)) !== '';
  const holidays: Holidays = [];
  for (let at = 0; at < dates.length; at++) {
    const [from, before] = [dates[at]![0], textBefore(at)];
    const isRange = at + 1 < dates.length && rangeMark.test(textAfter(at));
    const days = isRange ? daysBetween(from, dates[++at]![0]) : [from];
    const name = readName(areNamesFirst ? before : textAfter(at));
    holidays.push(...days.map((date) => (name ? { date, name } : date)));
  }
  return holidays;
}

export const readHolidays = (text: string): Holidays => text.split(/\r?\n/).flatMap(readLine);

function writeHoliday(holiday: Holidays[number]) {
  if (typeof holiday === 'string') return holiday;
  const { date, name } = holiday;
  if (!name) return date;
  return sameJson(readLine(`${date} ${name}`), [holiday]) ? `${date} ${name}` : `${date} ${quote(name)}`;
}

export const writeHolidays = (holidays: Holidays) => holidays.map(writeHoliday).join('\n');
