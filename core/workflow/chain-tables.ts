import Papa from 'papaparse';

// Reads the tables of a chain as people paste them: from a spreadsheet, a CSV file, a wiki or a message.

export type TableRows = (string | null)[][];

const heading = (words: string) =>
  new RegExp(
    `^(${words})s?([ _-]?(task|step|app|job)s?|[ _-]?(task|step|app|job)\\(s\\))?([ _-]?(id|name)s?)?:?$`,
    'i',
  );
const listHeading = heading('first|start|task|step|app|job|name');
const earlierHeading = heading(
  'first|from|parent|predecessor|upstream|source|previous|preceding|prerequisite|depends[ _-]?on|runs?[ _-]after',
);
const laterHeading = heading(
  'next|to|child|children|successor|downstream|target|then|second|following|followed[ _-]by',
);
/** These head either column, so they say nothing about the order. */
const otherHeading = heading('task|step|app|job|name|before|after');

/** Returns the positions of the First and the Next column, if two of these cells are headings of such columns. */
export function pairColumns(cells: string[]): [first: number, next: number] | undefined {
  const find = (pattern: RegExp) => cells.flatMap((cell, at) => (pattern.test(cell.trim()) ? at : []));
  const others = find(otherHeading);
  const first = find(earlierHeading)[0] ?? others.shift();
  const next = find(laterHeading)[0] ?? others.shift();
  return first === undefined || next === undefined ? undefined : [first, next];
}

const arrow = /(?:-{1,2}|={1,2}|[–—])>|[→⇒⟶⟹➔➜➝➞➡⮕]\ufe0f?/;
const bullet = /^\s*(?:[-*•]|\d+[.)])\s+/;
const quotedCell = /^(?:"(.*)"|'(.*)'|[“„](.*)[”“]|‘(.*)’|`(.*)`)$/s;
const isRule = (line: string) => /^[\s|:+=-]*$/.test(line);

function cleanCell(cell: string): string {
  const [, ...inner] = quotedCell.exec(cell.trim()) ?? [];
  return (inner.find((each) => each !== undefined) ?? cell).trim();
}

function splitCells(text: string, delimiter: string): string[][] {
  // CSV allows no space between a delimiter and a quote, but people type one.
  const tight = text.replace(new RegExp(`(^|[${delimiter}]) +"`, 'gm'), '$1"');
  return Papa.parse<string[]>(tight, { delimiter, transform: cleanCell }).data;
}

const linesOf = (text: string) => text.split(/\r\n?|\n/).filter((line) => !isRule(line));

/** A line may hold a path of any length, as in `a → b → c`, or several paths, as in `a → b; c → d`. */
function arrowRows(lines: string[]): string[][] {
  const paths = lines.flatMap((line) => {
    const parts = line.split(/[,;]/).filter((part) => part.trim());
    return (parts.every((part) => arrow.test(part)) ? parts : [line]).map((path) =>
      path
        .replace(bullet, '')
        .split(new RegExp(`${arrow.source}|\t`))
        .map(cleanCell),
    );
  });
  const names = new Set(paths.filter((path) => path.length > 1).flat());
  return paths.flatMap((path) => {
    if (path.length === 1) return names.has(path[0]!) ? [path] : delimitedRows(path);
    const tasks = path.filter(Boolean);
    return tasks.length < 2 ? [path] : tasks.slice(1).map((task, at) => [tasks[at]!, task]);
  });
}

function delimitedRows(lines: string[]): string[][] {
  const text = lines.join('\n');
  const unquoted = text.replace(/"[^"]*"/g, '');
  const delimiter = ['\t', ';', '|', ','].find((mark) => unquoted.includes(mark));
  if (!delimiter && / > | {2}\S/.test(lines.map((line) => line.trim()).join('\n')))
    return arrowRows(lines.map((line) => line.trim().replace(/ +> +| {2,}/g, '\t')));
  const rows = splitCells(text, delimiter ?? ',').filter((row) => row.some(Boolean));
  // A selection in a spreadsheet may have empty columns, and a Markdown table starts each row with its delimiter.
  const used = new Set(rows.flatMap((row) => row.flatMap((cell, at) => (cell && !isArrow(cell) ? at : []))));
  return rows.map((row) => row.filter((_, at) => used.has(at)));
}

const isArrow = (cell: string) => cell.replace(arrow, '') === '';

/** Parses a pasted First → Next table into rows of a task and its successor. Whatever is above the headings is dropped. */
export function parsePairs(text: string): TableRows {
  const lines = linesOf(text);
  const hasArrowColumn = new RegExp(`[,;|] *(?:${arrow.source}) *[,;|]`).test(text);
  const rows = arrow.test(text) && !hasArrowColumn ? arrowRows(lines) : delimitedRows(lines);
  const at = rows.findIndex((row) => row.filter(Boolean).length > 1);
  const columns = pairColumns(rows[at] ?? []);
  if (!columns) return rows;
  const below = rows.slice(at + 1).filter((row) => row.join() !== rows[at]!.join());
  // A name that comes again in a later row belongs to a task, however much it looks like a heading.
  if (columns.some((column) => below.some((row) => row.includes(rows[at]![column]!)))) return rows;
  return below.map((row) => orderedPair(columns.map((column) => row[column] ?? '')));
}

/** Under headings, a task may stand alone in either column, as one that depends on nothing does. */
export const orderedPair = ([first = null, next = null]: TableRows[number]) => (first ? [first, next] : [next]);

/** Parses a pasted list of first tasks, with or without a heading. */
export function parseList(text: string): TableRows {
  const lines = linesOf(text).map((line) => line.replace(bullet, ''));
  const rows = splitCells(lines.join('\n'), '\t').filter((row) => row.some(Boolean));
  return rows.length > 1 && listHeading.test(rows[0]!.find(Boolean)!) ? rows.slice(1) : rows;
}
