import { name } from '../../model/name.ts';
import { stepOf } from '../fields.ts';
import { stepRule } from '../step-rule.ts';

export const lens = stepRule({
  definition: stepOf('lens', { name }),
  rowWise: () => true,
  output: (_, scope) => scope.input,
});
