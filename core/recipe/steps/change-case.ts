import { z } from 'zod';
import { mapColumnList } from '../column-mapper.ts';
import { call, type Deriver, derivedOutput, mapTextColumns } from '../derived-columns.ts';
import { columnNames, stepRule, stepSchema } from '../step-rule.ts';

const definition = stepSchema('change-case', {
  columns: columnNames.min(1).optional(),
  to: z.enum(['upper', 'lower', 'title']),
});

export const changeCaseColumns: Deriver<z.infer<typeof definition>> = ({ columns, to }, scope) =>
  mapTextColumns(columns, scope, (value) => call(to === 'title' ? 'proper' : to, value));

export const changeCase = stepRule({
  definition,
  rowWise: () => true,
  output: derivedOutput(changeCaseColumns),
  mapColumns: mapColumnList,
});
