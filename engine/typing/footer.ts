import { asNumber } from './lessons.ts';
import { isFilled, quoted } from './row-shape.ts';
import { kindOf } from './spelling.ts';

const mostFooterRows = 10;

const totalLabel =
  /^\s*((grand )?totals?|sum|(gesamt)?summe|gesamt|tota(al|le)|total g[eé]n[eé]ral|合计|合計|итого)\s*:?\s*$/iu;
const noteShape =
  /^\s*(#+ |[*(©\p{Cc}]|```|[-=_]{3}|end of |(eof|trailer)\b|(generated|exported|created|printed|source|notes?)\b|\d+ (rows?|records?)\b)|: /iu;

export const isTotalLabel = (label: string) => totalLabel.test(label);

/** How the message on a last row ends that only its numbers can tell from data. */
export const mayBeTotal = 'may be a total. It was loaded as data.';

export interface Footer {
  /** The index of the first row that is not data; the number of rows if there is no footer. */
  start: number;
  messages: string[];
}

/** Finds the totals and notes that end a table, given its last rows (with the empty ones) and its columns' kinds. */
export function findFooter(rows: string[][], kinds: number[]): Footer {
  const labelOf = (row: string[]) => row.find(isFilled) ?? '';
  // Where several rows are totals, the word is one of the data's values.
  const hasOneTotal = rows.filter((row) => totalLabel.test(labelOf(row))).length === 1;

  function isFooter(row: string[], followsGap: boolean): boolean {
    const [label = '', ...rest] = row.filter(isFilled);
    const isOutOfPlace = Boolean(kinds[row.findIndex(isFilled)]) && kindOf(label) === 0;
    if (hasOneTotal && totalLabel.test(label) && rest.length > 0)
      return (
        isOutOfPlace ||
        (rest.every((cell) => kindOf(cell) === asNumber) && (followsGap || rest.length + 1 < kinds.length))
      );
    if (rest.length > 0) return rest.length === 1 && isOutOfPlace && (followsGap || label.trimEnd().endsWith(':'));
    const isShort = row.length < kinds.length;
    // In a single column, nothing but its place tells a note from a value.
    if (kinds.length === 1) return noteShape.test(label) && isOutOfPlace && (followsGap || /\d rows?\)/.test(label));
    if (noteShape.test(label)) return isOutOfPlace || isShort || followsGap;
    const words = label.match(/\p{L}{2,}/gu)?.length ?? 0;
    return words > 1 && (isOutOfPlace || (followsGap && (isShort || words > 3)));
  }

  const footer: number[] = [];
  let followsGap = false;
  for (const [index, row] of rows.entries()) {
    if (!row.some(isFilled)) followsGap = true;
    else if (isFooter(row, followsGap)) footer.push(index);
    else {
      footer.length = 0;
      followsGap = false;
    }
  }
  if (footer.length > 0 && footer.length <= mostFooterRows) {
    const texts = footer.map((index) => quoted(rows[index]!)).join(', ');
    return { start: footer[0]!, messages: [`Totals or notes below the table were skipped: ${texts}.`] };
  }
  const last = rows.findLast((row) => row.some(isFilled)) ?? [];
  const isTotal = hasOneTotal && kinds.includes(asNumber) && totalLabel.test(labelOf(last));
  return {
    start: rows.length,
    messages: isTotal ? [`The last row, ${quoted(last)}, ${mayBeTotal}`] : [],
  };
}
