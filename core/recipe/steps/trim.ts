import { z } from 'zod';
import { mapColumnList } from '../column-mapper.ts';
import { call, type Deriver, derivedOutput, literal, mapTextColumns } from '../derived-columns.ts';
import { columnNames, stepRule, stepSchema } from '../step-rule.ts';

const definition = stepSchema('trim', {
  columns: columnNames.min(1).optional(),
  /** The default is `ends`. `all` also reduces white space between words to a single space. */
  where: z.enum(['ends', 'start', 'end', 'all']).optional(),
  /** What to remove instead of white space. */
  characters: z.string().min(1).max(200).optional(),
});

const functions = { ends: 'trim', start: 'trim_start', end: 'trim_end', all: 'squish' };

export const trimColumns: Deriver<z.infer<typeof definition>> = ({ columns, where = 'ends', characters }, scope) => {
  if (characters && where === 'all')
    return scope.issue(['characters'], 'Trimming between words (`where: all`) works on white space only.');
  const more = characters ? [literal(characters)] : [];
  return mapTextColumns(columns, scope, (value) => call(functions[where], value, ...more));
};

export const trim = stepRule({
  definition,
  rowWise: () => true,
  output: derivedOutput(trimColumns),
  mapColumns: mapColumnList,
});
