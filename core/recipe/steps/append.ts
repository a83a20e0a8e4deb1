import { commonCellType } from '../../columns/cast.ts';
import { name } from '../../model/name.ts';
import { byColumn, columnName, stepOf } from '../fields.ts';
import { stepRule } from '../step-rule.ts';
import { withField } from '../step-scope.ts';

export const append = stepRule({
  /** Columns pair up by name; `columns` pairs a column here with one of another name in the dataset. */
  definition: stepOf('append', { dataset: name, columns: byColumn(columnName).optional() }),
  output(step, scope) {
    const other = scope.dataset(step.dataset);
    const pairs = Object.entries(step.columns ?? {});
    for (const [ours, theirs] of pairs) {
      scope.columnOf(scope.input, ours, ['columns', ours]);
      scope.columnOf(other, theirs, ['columns', ours], step.dataset);
      if (pairs.find((pair) => pair[1] === theirs)![0] !== ours) {
        scope.flaw(['columns', ours], `"${theirs}" is already paired with another column.`);
      }
      if (ours !== theirs && other?.some((field) => field.name === ours) && !pairs.some((pair) => pair[1] === ours)) {
        scope.flaw(['columns', ours], `"${step.dataset}" has its own "${ours}"; both cannot go into one column.`);
      }
    }
    if (!scope.input || !other || scope.flaws.length > 0) return undefined;
    return other.reduce((schema, field) => {
      const target = appendedName(step.columns, field.name);
      const ours = schema.find((candidate) => candidate.name === target) ?? field;
      return withField(schema, { name: target, ...(commonCellType(ours, field) ?? { type: 'text' }) });
    }, scope.input);
  },
});

/** The column that a column of the appended dataset goes into. */
export const appendedName = (columns: Record<string, string> = {}, theirs: string) =>
  Object.keys(columns).find((ours) => columns[ours] === theirs) ?? theirs;
