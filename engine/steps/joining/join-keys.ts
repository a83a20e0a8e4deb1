import { castColumn } from '../../../core/columns/cast.ts';
import type { Column } from '../../../core/columns/column.ts';
import { compact } from '../../../core/columns/compact.ts';
import { Dictionary } from '../../../core/columns/dictionary.ts';
import { bareText } from '../../../core/matching/keys.ts';
import type { JoinFields, JoinLayout } from '../../../core/recipe/join-layout.ts';

/** A key made only of punctuation stays as it is, so that "-" does not match "?". */
const loosen = (text: string) =>
  text
    .normalize('NFKC')
    .toUpperCase()
    .toLowerCase()
    .replace(/[^\p{L}\p{M}\p{N}]+/gu, '') || text;

const bare = (text: string) => bareText(text) || text;

/** A key column of either side, in the form in which the sides are compared. */
export function comparable(
  column: Column,
  { type, isFuzzy }: JoinLayout['keys'][number],
  { match }: JoinFields,
): Column {
  const cast = castColumn(column, type);
  if ((match ?? 'exact') === 'exact' || cast.type !== 'text') return cast;
  const { codes, dictionary } = cast.dictionary.size > cast.codes.length ? compact(cast) : cast;
  return { type: 'text', codes, dictionary: new Dictionary(dictionary.strings.map(isFuzzy ? bare : loosen)) };
}
