import { z } from 'zod';
import { mapFields } from '../column-mapper.ts';
import { requireText } from '../derived-columns.ts';
import { columnName, columnNames, stepRule, stepSchema } from '../step-rule.ts';
import { checkDistinctNames } from '../step-scope.ts';
import { checkPattern } from './replace.ts';

export const split = stepRule({
  definition: stepSchema('split', {
    column: columnName,
    separator: z.string().min(1).max(200).optional(),
    pattern: z.string().min(1).optional(),
    /** The number of characters in each part. One more part is added, which holds the remaining text. */
    lengths: z.array(z.int().min(1)).min(1).max(199).optional(),
    /** The new columns' names. The last column gets all remaining text. Or `rows`, to make one row per part. */
    into: z.union([columnNames.min(2).max(200), z.literal('rows')]),
    keepOriginal: z.boolean().optional(),
  }),
  rowWise: () => true,
  output({ column, separator, pattern, lengths, into, keepOriginal }, scope) {
    if ([separator, pattern, lengths].filter(Boolean).length !== 1) {
      scope.issue([], 'Give one of a separator, a pattern and lengths.');
    }
    if (pattern) checkPattern(pattern, scope, 'pattern');
    if (into === 'rows' && keepOriginal)
      scope.issue(['keepOriginal'], 'Splitting into rows replaces the column. To keep it, duplicate it first.');
    if (into !== 'rows' && lengths && into.length !== lengths.length + 1) {
      scope.issue(['into'], `These lengths make ${lengths.length + 1} parts, with the leftover text. Name each part.`);
    }
    const original = requireText(scope.column(column, ['column']), scope, ['column']);
    if (!original || scope.issues.length > 0) return undefined;
    const parts = (into === 'rows' ? [column] : into).map((name) => ({ name, type: 'text' as const }));
    const made = keepOriginal ? [original, ...parts] : parts;
    return checkDistinctNames(
      scope.input!.flatMap((field) => (field === original ? made : [field])),
      parts.map(({ name }, at) => [name, ['into', at]]),
      scope,
    );
  },
  mapColumns: (step, { read, add }) =>
    mapFields(step, { column: read, into: (into) => (into === 'rows' ? into : into.map((name) => add(name))) }),
});
