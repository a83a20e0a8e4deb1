import type { Clock } from '../../core/expression/entry.ts';
import type { ValueOf } from '../../core/expression/formula.ts';
import { fillTemplate } from '../../core/expression/template.ts';
import type { TableSource } from './connector.ts';

/** A step's table or query, with the value of each `${…}` in the query. */
export function tableSource(
  { table, query }: { table?: string; query?: string },
  lookUp: ValueOf,
  clock: Clock,
): TableSource {
  return {
    table,
    query: query === undefined ? undefined : fillTemplate(query, lookUp, clock),
    timeZone: clock.timeZone,
  };
}
