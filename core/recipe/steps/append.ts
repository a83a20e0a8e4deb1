import { nonBlankType } from '../../columns/blank.ts';
import { commonCellType } from '../../columns/cast.ts';
import type { Schema } from '../../columns/column.ts';
import { normalizeName } from '../../columns/normalize-name.ts';
import { name } from '../../model/name.ts';
import { mapFields } from '../column-mapper.ts';
import { byColumn, columnName, onError, stepRule, stepSchema } from '../step-rule.ts';
import { withField } from '../step-scope.ts';

export const append = stepRule({
  /** Columns are paired by name. `columns` maps an input column to a differently named column of the dataset. */
  definition: stepSchema('append', { dataset: name, columns: byColumn(columnName).optional(), onError }),
  output(step, scope) {
    const other = scope.dataset(step.dataset);
    const pairs = Object.entries(step.columns ?? {});
    for (const [ours, theirs] of pairs) {
      scope.columnOf(scope.input, ours, ['columns', ours]);
      scope.columnOf(other, theirs, ['columns', ours], step.dataset);
      if (pairs.find((pair) => pair[1] === theirs)![0] !== ours) {
        scope.issue(['columns', ours], `"${theirs}" is already paired with another column.`);
      }
      if (ours !== theirs && other?.some((field) => field.name === ours) && !pairs.some((pair) => pair[1] === ours)) {
        scope.issue(['columns', ours], `"${step.dataset}" has its own "${ours}"; both cannot go into one column.`);
      }
    }
    if (!scope.input || !other || scope.issues.length > 0) return undefined;
    const targets = appendTargets(scope.input, other, step.columns);
    return other.reduce((schema, field) => {
      const target = targets.get(field.name)!;
      const ours = schema.find((candidate) => candidate.name === target) ?? field;
      const type = nonBlankType(ours, field) ?? commonCellType(ours, field);
      if (!type) {
        const cause = ours.type === 'text' ? `"${target}"` : `"${field.name}" of "${step.dataset}"`;
        scope.textSources.set(target, cause);
      }
      return withField(schema, { name: target, ...(type ?? { type: 'text' }) });
    }, scope.input);
  },
  mapColumns: (step, { keys }) => mapFields(step, { columns: keys }),
});

/** Maps each column of the appended dataset to its target column. Letter case and word separators are ignored. */
export function appendTargets(ours: Schema, theirs: Schema, paired: Record<string, string> = {}): Map<string, string> {
  const targets = new Map(theirs.map(({ name }) => [name, name]));
  for (const [target, source] of Object.entries(paired)) targets.set(source, target);
  const filled = new Set(targets.values());
  const known = new Set(ours.map(({ name }) => name));
  const vacant = new Map(ours.filter(({ name }) => !filled.has(name)).map(({ name }) => [normalizeName(name), name]));
  for (const [source, target] of targets) {
    if (known.has(target) || !vacant.has(normalizeName(target))) continue;
    targets.set(source, vacant.get(normalizeName(target))!);
    vacant.delete(normalizeName(target));
  }
  return targets;
}
