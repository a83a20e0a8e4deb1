import { name } from '../../model/name.ts';
import { stepRule, stepSchema } from '../step-rule.ts';

/** A lens names the rows at this point of the project as an output, which a job can publish as a dataset. */
export const lens = stepRule({
  definition: stepSchema('lens', { name }),
  rowWise: () => true,
  output: (_, scope) => scope.input,
  mapColumns: (step) => step,
});
