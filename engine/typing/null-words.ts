import { foldedName } from '../../core/columns/folded-name.ts';
import type { ParseOptions } from '../../core/model/parse-options.ts';

/** The cells that the options call null in a column. They may spell its name otherwise, unless that `isColumn` too. */
export function nullWordsOf(
  { nullWords = [], columnNullWords = {} }: ParseOptions,
  column: string,
  isColumn: (name: string) => boolean,
): string[] {
  const own = Object.entries(columnNullWords).filter(
    ([name]) => name === column || (!isColumn(name) && foldedName(name) === foldedName(column)),
  );
  return [...nullWords, ...own.flatMap(([, words]) => words)];
}
