import { z } from 'zod';
import { mapFields } from '../column-mapper.ts';
import { requireText } from '../derived-columns.ts';
import { columnName, stepRule, stepSchema, textMap } from '../step-rule.ts';
import { withField } from '../step-scope.ts';

export const maxMergedValueLength = 1000;
const value = z.string().max(maxMergedValueLength);

/** Follows chains of merges to each value's final target. If the merges form a cycle, returns a value in it. */
export function finalMerges(merges: Record<string, string>): Map<string, string> | { cycle: string } {
  const next = new Map(Object.entries(merges).filter(([from, to]) => from !== to));
  const final = new Map<string, string>();
  for (const from of next.keys()) {
    const visited = new Set<string>();
    let at = from;
    for (; next.has(at) && !final.has(at); at = next.get(at)!) {
      if (visited.has(at)) return { cycle: at };
      visited.add(at);
    }
    for (const passed of visited) final.set(passed, final.get(at) ?? at);
  }
  return final;
}

export const cluster = stepRule({
  /** `merges` maps a value to its replacement. Only these apply, so new values are never merged without review. */
  definition: stepSchema('cluster', { column: columnName, merges: textMap(value, value, 20_000, 'value') }),
  rowWise: () => true,
  output({ column, merges }, scope) {
    const final = finalMerges(merges);
    if ('cycle' in final) scope.issue(['merges', final.cycle], `The merges lead from "${final.cycle}" back to it.`);
    const field = requireText(scope.column(column, ['column']), scope, ['column']);
    return field && withField(scope.input!, { ...field });
  },
  mapColumns: (step, { read }) => mapFields(step, { column: read }),
});
