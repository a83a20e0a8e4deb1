import { goTo, via } from './walk.ts';

const on = { town: 'town' };

/** A valid step of each type, from which its form's choices are made. */
export const projectSteps = [
  { type: 'filter', keep: 'n > 0' },
  { type: 'sort', by: ['n'] },
  { type: 'deduplicate' },
  { type: 'sample', first: 5 },
  { type: 'compute', column: 'twice', expression: 'n * 2' },
  { type: 'rename', columns: { town: 'city' } },
  { type: 'retype', columns: ['town'], to: 'text', onError: 'empty' },
  { type: 'select', columns: ['n'] },
  { type: 'drop', columns: ['n'] },
  { type: 'reorder', columns: ['n'] },
  { type: 'duplicate', column: 'n', as: 'm' },
  { type: 'row-number', column: 'row' },
  { type: 'trim' },
  { type: 'change-case', to: 'upper' },
  { type: 'replace', find: 'a', with: 'b' },
  { type: 'split', column: 'town', separator: 's', into: ['x', 'y'] },
  { type: 'fill', columns: ['n'], direction: 'down' },
  { type: 'cluster', column: 'town', merges: {} },
  { type: 'lookup', dataset: 'orders', on },
  { type: 'join', dataset: 'orders', on },
  { type: 'append', dataset: 'orders' },
  { type: 'group', by: ['town'], aggregates: { total: 'sum(n)' } },
  { type: 'pivot', column: 'town', aggregates: { total: 'sum(n)' } },
  { type: 'unpivot', columns: ['n'] },
  { type: 'window', columns: { total: 'sum(n)' } },
  { type: 'checks', checks: [{ notNull: ['id'] }] },
  { type: 'lens', name: 'all' },
];

const save = (page) => page.keyboard.press('ControlOrMeta+s');

/** The dropdowns of a condition change the step only once the condition is added. */
async function addConditionAndSave(page) {
  for (const value of await page.getByLabel('Value', { exact: true }).all())
    await value.fill((await value.getAttribute('type')) === 'date' ? '2026-01-01' : '1');
  for (const add of await page.getByRole('button', { name: 'Add the condition' }).all()) await add.click();
  await save(page);
}

/** A new check starts without columns. */
async function completeChecksAndSave(page) {
  const unfinished = page.locator('.entry', { has: page.locator('.field-error') });
  for (const check of await unfinished.all()) {
    await check.getByRole('button', { name: 'Columns: choose' }).click();
    await page.getByRole('listbox').getByText('id', { exact: true }).click();
    await page.keyboard.press('Escape');
  }
  await addConditionAndSave(page);
}

const aggregates = { sendsTheSame: [/Aggregate = A formula…$/] };
const keys = { refused: [[/Column t?here = day$/, /Change one of them/]] };
const rulesByType = {
  filter: { submit: addConditionAndSave, sendsTheSame: [/^Value =/] },
  reorder: { refused: [[/after = n$/, /one of the columns that move/]] },
  append: { refused: [[/Column t?here =/, /has its own/]] },
  // The dropdowns of a condition are those of a filter.
  checks: { submit: completeChecksAndSave, notFollowed: [/Kind = A condition$/] },
  lookup: keys,
  join: keys,
  group: aggregates,
  pivot: aggregates,
};

const stepForm = (step) => ({
  name: `Project, ${step.type}`,
  sources: [],
  root: '[aria-label=Settings]',
  async open(page, { tenant, name }) {
    await tenant.put(`/projects/${name}`, { base: 'orders', steps: [] });
    await tenant.put(`/projects/${name}/draft`, { base: 'orders', steps: [step] });
    await goTo(page, `/projects/${name}?step=1`);
  },
  submit: save,
  samples: () => ({ Value: '1', Formula: 'sum(id)', 'True for every row': 'n > 0' }),
  ...rulesByType[step.type],
});

export const projectForms = [
  ...projectSteps.map(stepForm),
  { name: 'New project', sources: ['features/projects/new-project-dialog.tsx'], open: via('/projects', 'New project') },
  {
    name: 'Publish now',
    sources: ['features/projects/publish-dialog.tsx'],
    async open(page, { tenant, name }) {
      const steps = ['a', 'b'].map((lens) => ({ type: 'lens', name: lens }));
      await tenant.put(`/projects/${name}`, { base: 'orders', steps });
      await via(`/projects/${name}`, 'Publish now')(page);
    },
  },
];
