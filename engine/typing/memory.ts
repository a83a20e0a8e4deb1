import type { ParseOptions, ReadFormat } from '../../core/model/parse-options.ts';

/** How a dataset's files have been read, apart from the names and types of their columns. */
export type ReadingMemory = {
  /** The options that this load and earlier ones were given. */
  options: ParseOptions;
  /** The format of the last file, and what was guessed for it. */
  format?: ReadFormat;
  guesses?: ParseOptions;
  /** The sheets that the last workbook had. */
  sheets?: string[];
};

type Name = keyof ParseOptions;

/** These say which table of a file is meant. */
const placeOptions: Name[] = ['member', 'lookup', 'sheet', 'sheetTable', 'recordPath'];

/** These describe the layout of a table, which the next file may show to be different. */
export const layoutOptions: Name[] = [
  'format',
  'separator',
  'quote',
  'escape',
  'skipLines',
  'headerRows',
  'columnNames',
  'widths',
];

const select = (options: ParseOptions, isWanted: (name: Name) => boolean): ParseOptions =>
  Object.fromEntries(Object.entries(options).filter(([name, value]) => value !== undefined && isWanted(name as Name)));

export const namesIn = (options: ParseOptions) => Object.keys(select(options, () => true)) as Name[];
export const only = (options: ParseOptions, names: Name[]) => select(options, (name) => names.includes(name));
export const without = (options: ParseOptions, names: Name[]) => select(options, (name) => !names.includes(name));

/** The options that say how cells are spelled, in a fixed order. */
export const spellingOf = ({ dateFormat, decimalMark, nullWords, columnNullWords, timeZone }: ParseOptions = {}) =>
  without({ dateFormat, decimalMark, nullWords, columnNullWords, timeZone }, []);

/** Declared types are remembered with their columns, and `redetect` holds for one load. */
const lasting = (options: ParseOptions) => without(options, ['columnTypes', 'redetect']);

/** Adds the options of a new load. One that names another table of the file ends what was known of the last table. */
export function withGivenOptions(memory: ReadingMemory | undefined, given: ParseOptions): ReadingMemory {
  if (!memory) return { options: lasting(given) };
  const before = { ...memory.guesses, ...memory.options };
  const isOther = (name: Name) =>
    given[name] !== undefined && before[name] !== undefined && given[name] !== before[name];
  if (!placeOptions.some(isOther)) return { ...memory, options: { ...memory.options, ...lasting(given) } };
  return {
    options: { ...without(memory.options, [...layoutOptions, 'sheet', 'sheetTable', 'recordPath']), ...lasting(given) },
  };
}

/** A version whose manifest has no memory still has, in its origin, the options and guesses of its load. */
export function memoryOfOrigin(origin: {
  parse?: ParseOptions;
  guesses?: ParseOptions;
  messages?: string[];
}): ReadingMemory {
  const { parse = {}, guesses = {}, messages = [] } = origin;
  const others = messages.map((message) => /The option sheet picks another: (.*)/s.exec(message)?.[1]).find(Boolean);
  return {
    options: lasting(parse),
    format: parse.format ?? guesses.format,
    guesses,
    sheets: [...(others ?? '').matchAll(/"(.*?)"(?=, "|\.$)/g)].map((match) => match[1]!),
  };
}
