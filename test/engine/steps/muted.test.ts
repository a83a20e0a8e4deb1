import { expect, test } from 'vitest';
import { parse } from '../../../core/model/parse.ts';
import { project } from '../../../core/model/project.ts';
import { checkDraft } from '../../../core/recipe/check-draft.ts';
import { checkNameSwaps } from '../../../core/recipe/check-name-swaps.ts';
import { recipeStep } from '../../../core/recipe/step-rules.ts';
import { runSteps, tableOf } from '../../support/recipes.ts';

const items = tableOf('n:integer', [[1], [2]]);
const filter = { type: 'filter', keep: 'n > 1' };

test.each(recipeStep.options.map(({ shape }) => shape.type.value))(
  'a muted %s step may be unfinished, is stored as written, and does nothing',
  async (type) => {
    const unfinished = { type, muted: true, columns: '', dataset: '' };
    const definition = { base: 'items', steps: [unfinished, filter] };
    const state = { project: parse(project, definition), schemaOf: () => items.schema };
    expect(state.project).toEqual(definition);
    expect(checkDraft(definition, state.schemaOf)).toMatchObject({ issues: [], schemas: Array(3).fill(items.schema) });
    expect(checkNameSwaps(state, state)).toEqual([]);
    expect((await runSteps(definition.steps, { items })).rows).toEqual([[2]]);
  },
);

test.each([
  [{ type: 'compute', muted: false }, ['steps,0,column', 'steps,0,expression']],
  [{ type: 'compute' }, ['steps,0,column', 'steps,0,expression']],
  [{ type: 'nothing', muted: true }, ['steps,0,type']],
  [null, ['steps,0']],
])('the faults of %j are still reported', (step, paths) => {
  const { issues } = checkDraft({ base: 'items', steps: [step] }, () => undefined);
  expect(issues.map(({ path }) => path.join())).toEqual(paths);
});
