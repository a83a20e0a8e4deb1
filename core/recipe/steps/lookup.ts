import { mapFields } from '../column-mapper.ts';
import { joinFields, joinLayout } from '../join-layout.ts';
import { stepRule, stepSchema } from '../step-rule.ts';

export const lookup = stepRule({
  definition: stepSchema('lookup', joinFields.shape),
  rowWise: () => true,
  output: (step, scope) => joinLayout(step, scope)?.schema,
  mapColumns: (step, { read, keys }) => mapFields(step, { on: keys, fuzzyKey: read }),
});
