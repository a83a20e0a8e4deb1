import type { ProcessMode, WriteStrategy } from '../../../core/model/load-rules.ts';
import type { Path } from '../../api/errors.ts';
import { humanize } from './labels.ts';

// The server's messages name options as YAML and the API spell them. The portal shows the forms' labels instead.

export const modeLabels: Record<ProcessMode, string> = {
  'drop-and-replace': 'Drop and replace',
  'replace-date-range': 'Replace the date range',
  'add-new-and-replace-modified': 'Add new, replace modified',
  'add-new-only': 'Add new only',
  keep: 'Keep and add',
};

export const strategyLabels: Record<WriteStrategy, string> = {
  upsert: 'Update, or else insert',
  'insert-when-not-matched': 'Insert when not matched',
  'insert-all': 'Insert all',
};

/** The label of each option that a message may name. */
export const optionLabels: Record<string, string> = {
  accessKeyId: 'Access key ID',
  allowEmpty: 'Allow a load that leaves no rows',
  allowPartialData: 'Load the records of a response that also reports errors',
  apiKey: 'API key',
  calls: 'Let steps call outside systems',
  clientId: 'Client ID',
  clientSecret: 'Client secret',
  columnNullWords: 'Words for null in a column',
  columnTypes: 'Column types',
  createTables: 'Let exports create tables',
  dateColumn: 'Date column',
  dateFormat: 'Date format',
  daysPerRun: 'Days per run',
  decimalMark: 'Decimal mark',
  encoding: 'Encoding',
  exact: 'Write text exactly as it is',
  failOnSchemaChange: "Fail when an input's columns change",
  format: 'Format',
  headerRows: 'Header rows',
  hostKey: 'Host key',
  interruptWaits: 'Interrupt open waits',
  maxCpu: 'CPU time limit',
  maxRejected: 'Rejected rows allowed',
  maxRows: 'Maximum rows',
  member: 'Files in an archive',
  mergedCells: 'Merged cells',
  privateKey: 'Private key',
  quote: 'Quote',
  recordPath: 'Record path',
  redetect: 'Detect everything again',
  secretAccessKey: 'Secret access key',
  sheet: 'Sheet',
  sheetTable: 'Table on the sheet',
  skipLines: 'Lines to skip',
  timeZone: 'Zone of clock times',
  webhookSecret: 'Webhook secret',
  widths: 'Widths',
  workingDays: 'On working days only',
  workingWeekdays: 'Working days',
};

const labels = new Map(Object.entries({ ...optionLabels, ...modeLabels, ...strategyLabels }));

/** In these fields, the keys are names that the user chose. */
const namedItems = new Map(
  Object.entries({
    steps: 'Step',
    variables: 'Variable',
    variableTypes: 'Type of',
    params: 'Parameter',
    headers: 'Header',
    secretHeaders: 'Secret header',
    columns: 'Column',
    aggregates: 'Aggregate',
    on: 'Key',
    columnTypes: 'Type of',
    columnNullWords: 'Words for null in',
  }),
);

export const hasNamedItems = (key: unknown) => namedItems.has(key as string);

/** Fields whose label is not their name. */
const fieldLabels = new Map(
  Object.entries({ after: 'Runs after', conditions: 'Cases', ignoreError: 'Continue on error' }),
);

const singular = (plural: string) => plural.replace(/ies$/, 'y').replace(/(?<=lens)es$|(?<!s)s$/i, '');

/** A schedule's `timeZone` is not the parse option of that name. */
const isOption = (key: string, parent: unknown) =>
  Object.hasOwn(optionLabels, key) && (key !== 'timeZone' || parent === 'parse');

/** One control edits each of these lists, so the form has no numbered entries to point to. */
const wholeLists = new Map<unknown, string>([
  ['holidays', 'Holidays'],
  ['workingWeekdays', optionLabels.workingWeekdays!],
]);

/** The label of the field at the end of a path. */
export function fieldLabel(path: Path): string {
  const key = String(path.at(-1));
  return isOption(key, path.at(-2)) ? optionLabels[key]! : (fieldLabels.get(key) ?? humanize(key));
}

/** Describes a place in a definition. `['steps', 'load', 'parse', 'skipLines']` is `Step "load" › Parse › Lines to skip`. */
export function describePath(path: Path, labelAt = fieldLabel): string {
  if (wholeLists.has(path[0])) return wholeLists.get(path[0])!;
  const parts: string[] = [];
  for (let at = 0; at < path.length; at++) {
    const [key, next] = [path[at]!, path[at + 1]];
    const label = typeof key === 'number' ? `Entry ${key + 1}` : labelAt(path.slice(0, at + 1));
    if (typeof key === 'number') parts.push(label);
    // The forms do not number a step's inputs.
    else if (key === 'after' && typeof next === 'number') return [...parts, label].join(' › ');
    else if (typeof next === 'number')
      parts.push(`${singular(fieldLabels.get(key) ?? humanize(key))} ${(path[++at] as number) + 1}`);
    else if (next !== undefined && namedItems.has(key)) parts.push(`${namedItems.get(key)} "${path[++at]}"`);
    else parts.push(label);
  }
  return parts.join(' › ');
}

const parsePath = (text: string): Path =>
  [...text.matchAll(/\[(\d+)\]|[^.[]+/g)].map(([key, index]) => (index ? Number(index) : key));

const definitionPath =
  /(?<=^|[;:.] )(?:steps|triggers|variables|variableTypes|preferences|notifications|deadline|dateRange|parse|paging)(?:\.[\w-]+|\[\d+\])*(?=: | at character)/gm;

/** A spelling that is there only for people who write YAML, as in "a time of day (`by`)". */
const yamlSpelling = / \(`[^`]+`\)/g;

/** An option that is also an ordinary word counts only in "the sheet option", "the mode keep" and the like. */
const optionName =
  /(?<![\w./-])(?:[a-z]+(?:(?:[A-Z][a-z]+)+|(?:-[a-z]+)+|(?= option\b))|upsert|(?<=\bmode (?:is )?)keep)(?![\w/-]|\.\w)/g;

const inFormWords = (text: string) =>
  text
    .replace(yamlSpelling, '')
    .replace(/\bwrite: (?=insert-|upsert)/g, 'the strategy ')
    .replace(definitionPath, (path) => describePath(parsePath(path)));

const withLabels = (text: string) =>
  text.replace(optionName, (name) => (labels.has(name) ? `“${labels.get(name)}”` : name));

/** Text in double quotes is the user's own, such as a column's name, and is never rewritten. */
const outsideQuotes = (text: string, rewrite: (piece: string) => string) =>
  text
    .split(/("[^"]*")/)
    .map((piece, at) => (at % 2 ? piece : rewrite(piece)))
    .join('');

/** A message from the server or from a validation, in the words of the forms. */
export const messageText = (message: string) => outsideQuotes(outsideQuotes(message, inFormWords), withLabels);
