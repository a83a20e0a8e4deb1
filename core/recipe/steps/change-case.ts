import { z } from 'zod';
import { allOrNone, call, type Deriver, derive, outputOf, reference, textFields } from '../derived.ts';
import { columnNames, stepOf } from '../fields.ts';
import { stepRule } from '../step-rule.ts';

const definition = stepOf('change-case', {
  columns: columnNames.min(1).optional(),
  to: z.enum(['upper', 'lower', 'title']),
});

export const changeCaseColumns: Deriver<z.infer<typeof definition>> = ({ columns, to }, scope) =>
  allOrNone(
    textFields(columns, scope)?.map(({ name }) =>
      derive(name, call(to === 'title' ? 'proper' : to, reference(name)), scope, ['columns']),
    ),
  );

export const changeCase = stepRule({ definition, rowWise: () => true, output: outputOf(changeCaseColumns) });
