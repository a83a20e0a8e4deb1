import { expect, test } from 'vitest';
import {
  a11yViolations,
  clickButton,
  clickLink,
  clickMenuItem,
  field,
  portalForFile,
  waitForText,
  waitUntilIdle,
} from './portal.ts';
import {
  addFromColumnMenu,
  addStep,
  expectRows,
  selectColumns,
  stepForm,
  stepLabels,
  stepRow,
  waitForAutosave,
} from './project-editor.ts';

const { server, signIn } = portalForFile();

const steps = [
  { type: 'filter', keep: 'n > 1' },
  { type: 'compute', column: 'n', expression: 'n * 10' },
  { type: 'lens', name: 'tens' },
];
async function createWorkspace() {
  const tenant = await server.tenant();
  await tenant.upload('items', 'item name,n\nrye,1\nRye,2\noats,3\n');
  await tenant.put('/projects/tens', { base: 'items', steps });
  return tenant;
}
const path = '/projects/tens?step=2';
const formula = (page) => field(stepForm(page), 'Formula');
const draftFormula = async (tenant) => (await tenant.get('/projects/tens/draft')).definition.steps[1].expression;
const conflict = 'You have changed this project elsewhere';

test('steps are dragged, moved by keys, muted and removed, and each change is undone and redone', async () => {
  const tenant = await createWorkspace();
  const page = await signIn(tenant, path);
  const asSaved = [
    ['Rye', '20'],
    ['oats', '30'],
  ];
  await expectRows(page, asSaved);
  await stepRow(page, 2).dragTo(stepRow(page, 1), { targetPosition: { x: 80, y: 3 } });
  await stepRow(page, 3).click();
  await expectRows(page, [['rye', '10'], ...asSaved]);
  await stepRow(page, 2).press('Alt+ArrowUp');
  expect(await stepLabels(page)).toEqual(['1 Filter rows n > 1', '2 Compute a column n = n * 10', '3 Lens tens']);
  await clickButton(page, 'More for step 2');
  await clickMenuItem(page, 'Mute');
  await expectRows(page, [
    ['Rye', '2'],
    ['oats', '3'],
  ]);
  await stepRow(page, 1).press('Delete');
  await waitForAutosave(page);
  expect((await tenant.get('/projects/tens/draft')).definition.steps).toEqual([{ ...steps[1], muted: true }, steps[2]]);
  await page.keyboard.press('Control+z');
  await clickButton(page, 'Undo');
  await expectRows(page, asSaved);
  await expect.poll(async () => (await tenant.get('/projects/tens/draft')).isDraft).toBe(false);
  await clickButton(page, 'Redo');
  await expectRows(page, [
    ['Rye', '2'],
    ['oats', '3'],
  ]);
});

test('a formula is completed, inserted into and checked as it is typed, and clicking an error selects its range', async () => {
  const page = await signIn(await createWorkspace(), path);
  await formula(page).fill('');
  await formula(page).pressSequentially('ite');
  await page.getByRole('option', { name: /item name/ }).click();
  await page.keyboard.press('Control+a');
  await clickButton(page, 'Insert');
  await page.keyboard.type('upper');
  await waitForText(page.locator('.search-footer'), 'upper(text)');
  await page.keyboard.press('Enter');
  await expect.poll(() => formula(page).textContent()).toBe('upper([item name])');
  await expect.poll(() => page.locator('samp').allTextContents()).toEqual(['RYE', 'OATS']);
  await expectRows(page, [
    ['Rye', 'RYE'],
    ['oats', 'OATS'],
  ]);

  await formula(page).fill('1 + nn * 2');
  await page.getByRole('button', { name: /There is no column named "nn"/ }).click();
  await expect.poll(() => page.evaluate(() => String(getSelection()))).toBe('nn');
  await clickButton(page, 'Save');
  await waitForText(page, 'Step 2 has an error');
});

test('unsaved edits and invalid YAML survive a reload while the server is unreachable', async () => {
  const tenant = await createWorkspace();
  const page = await signIn(tenant, path, { expectedStatuses: [503] });
  await page.route('**/draft', (route) =>
    route.request().method() === 'PUT' ? route.fulfill({ status: 503 }) : route.continue(),
  );
  await formula(page).fill('n * 7');
  await waitForText(page, 'Your latest changes are only in this browser');
  await page.reload();
  await expectRows(page, [
    ['Rye', '14'],
    ['oats', '21'],
  ]);
  await page.unroute('**/draft');
  await waitForAutosave(page);
  expect(await draftFormula(tenant)).toBe('n * 7');

  await clickLink(page, 'YAML');
  await field(page, 'Definition').fill('base: [items');
  await page.reload();
  await waitForText(page, 'The YAML cannot be read');
  await waitForText(page, 'base: [items');
  await clickButton(page, 'Revert to the last valid YAML');
  await waitForText(page, 'n * 7');
});

test('two editors get a conflict, in a form and in YAML, and neither overwrites the other without confirming', async () => {
  const tenant = await createWorkspace();
  const [ada, bo] = [
    await signIn(tenant, path, { expectedStatuses: [409] }),
    await signIn(tenant, '/projects/tens?tab=yaml', { expectedStatuses: [409] }),
  ];
  await field(bo, 'Definition').waitFor();
  await formula(ada).fill('n * 2');
  await waitForAutosave(ada);
  await field(bo, 'Definition').fill(
    JSON.stringify({ base: 'items', steps: steps.with(1, { ...steps[1], expression: 'n * 3' }) }),
  );
  await waitForText(bo, conflict);
  await clickButton(bo, 'Save');
  await waitForText(bo, 'First choose whose changes to keep');
  await bo.reload();
  await clickButton(bo, 'Compare');
  await waitForText(bo.locator('del'), 'n * 2');
  await waitForText(bo.locator('ins'), 'n * 3');
  await clickButton(bo, 'Close');
  expect(await draftFormula(tenant)).toBe('n * 2');
  await clickButton(bo, 'Keep mine');
  await expect.poll(() => draftFormula(tenant)).toBe('n * 3');

  await clickButton(ada, 'Save');
  await clickButton(ada, 'Take theirs');
  await expectRows(ada, [
    ['Rye', '6'],
    ['oats', '9'],
  ]);
  expect(await tenant.get('/projects/tens')).toEqual({ base: 'items', steps });

  await tenant.put('/projects/tens', { base: 'items', steps: [] });
  await clickButton(ada, 'Save');
  await clickButton(ada, 'Save over it');
  await waitForText(ada, 'Saved as version 3.');
});

test('an earlier version is looked at, restored and published now, and a viewer can only look', async () => {
  const tenant = await createWorkspace();
  await tenant.put('/projects/tens', { base: 'items', steps: [] });
  const page = await signIn(tenant, '/projects/tens?tab=versions');
  await clickLink(page, 'v1');
  await expectRows(page, [
    ['Rye', '20'],
    ['oats', '30'],
  ]);
  await clickButton(page, 'Restore into the draft');
  await clickButton(page, 'Publish now');
  await clickButton(page.getByRole('dialog'), 'Publish');
  await page.getByRole('link', { name: 'View AnswerSet' }).first().waitFor();
  expect((await tenant.get('/datasets/tens/rows')).rows).toEqual([
    ['Rye', 20],
    ['oats', 30],
  ]);

  const { secret: key } = await tenant.post('/keys', { name: 'looker', role: 'viewer' });
  const viewer = await signIn({ key }, '/projects/tens?step=1');
  await expectRows(viewer, [
    ['Rye', '2'],
    ['oats', '3'],
  ]);
  expect(await viewer.getByRole('button', { name: /^(Save|Add a step|Menu of|Insert)/ }).count()).toBe(0);
});

test('steps after a pivot get its columns from the data, and a project that was published by hand can be deleted', async () => {
  const tenant = await createWorkspace();
  await tenant.put('/projects/tens', { base: 'items', steps: [] });
  const page = await signIn(tenant, '/projects/tens');
  await addFromColumnMenu(page, 'item name', 'Pivot on it');
  await addStep(page, 'Keep columns');
  await selectColumns(page, 'Columns', 'oats');
  await expectRows(page, [['1']]);
  await addStep(page, 'Lens');
  await clickButton(page, 'Publish now');
  await field(page, 'AnswerSet name').fill('report');
  await clickButton(page.getByRole('dialog'), 'Publish');
  await page.getByRole('link', { name: 'View AnswerSet' }).first().waitFor();

  await page.goto('/projects/tens');
  await clickButton(page, 'Publish now');
  expect(await field(page, 'AnswerSet name').inputValue()).toBe('report');
  await clickButton(page, 'Cancel');
  await clickButton(page, 'More for tens');
  await clickMenuItem(page, 'Delete…');
  await clickButton(page, 'Delete');
  await waitForText(page, 'No projects yet');
  expect([(await tenant.get('/project-drafts')).items, (await tenant.get('/jobs')).items]).toEqual([[], []]);
});

test.each(['light', 'dark'])(
  'no state of the editor has a serious accessibility violation in the %s theme',
  async (colorScheme) => {
    const page = await signIn(await createWorkspace(), path, { colorScheme });
    const violations = [];
    async function check(name) {
      await waitUntilIdle(page);
      violations.push(...(await a11yViolations(page)).map((violation) => `${name}: ${violation}`));
    }
    await formula(page).fill("if(nn > 1, 'a', null)");
    await clickButton(page, 'Insert');
    await check('insert');
    await page.keyboard.press('Escape');
    await formula(page).fill('n');
    await stepRow(page, 0).click();
    await clickButton(page, 'text item name');
    await clickButton(page, 'rye 1');
    await check('values');
    await clickButton(page, 'Add a step');
    await check('add');
    await page.keyboard.press('Escape');
    await addFromColumnMenu(page, 'item name', 'Cluster and edit…');
    await clickButton(page, 'Review clusters…');
    await field(page, 'Merge all').check();
    await check('clusters');
    await clickButton(page, 'Close without these');
    await addStep(page, 'Look up');
    await field(page, 'Dataset').selectOption('items');
    await waitForText(page, '100% of the rows match');
    await check('lookup');
    await addStep(page, 'Checks');
    await page.getByRole('button', { name: 'Columns: choose' }).click();
    await check('checks');
    await page.keyboard.press('Escape');
    await clickLink(page, 'YAML');
    await field(page, 'Definition').waitFor();
    await check('yaml');
    expect(violations).toEqual([]);
  },
);

test('a job that runs an older version says so, in both places, and is updated in one step', async () => {
  const tenant = await createWorkspace();
  const out = { type: 'publish', project: 'tens', projectVersion: 1, lenses: [{ lens: 'tens' }] };
  await tenant.put('/jobs/daily', { steps: { out } });
  const page = await signIn(tenant, path);
  await formula(page).fill('n * 100');
  await clickButton(page, 'Save');
  await waitForText(page, 'The job daily still runs version 1. The newest is version 2.');
  await clickLink(page, 'daily');
  await waitForText(page, 'still runs version 1 of tens');
  await clickButton(page, 'Update the job…');
  await clickButton(page, 'Update');
  await page.getByText('still runs').waitFor({ state: 'detached' });
  await tenant.run('daily');
  expect((await tenant.get('/datasets/tens/rows')).rows.map(([, n]) => n)).toEqual([200, 300]);
});

test('Automate takes every lens of a project, and of an AnswerSet just its own lens and name', async () => {
  const tenant = await createWorkspace();
  await tenant.put('/projects/tens', { base: 'items', steps: [{ type: 'lens', name: 'raw' }, ...steps] });
  const lenses = [{ lens: 'tens', dataset: 'report' }];
  await tenant.put('/jobs/once', { oneOff: true, steps: { out: { type: 'publish', project: 'tens', lenses } } });
  await tenant.run('once');
  const page = await signIn(tenant, '/library/report');
  async function createJobAndGetLenses(job) {
    await clickButton(page, 'Create the job');
    await waitForText(page, `Created ${job}.`);
    return (await tenant.get(`/jobs/${job}`)).steps.publish.lenses;
  }
  await clickLink(page, 'Automate');
  expect(await createJobAndGetLenses('Publish report')).toEqual(lenses);
  await page.goto(path);
  await clickButton(page, 'Automate');
  expect(await createJobAndGetLenses('Publish tens')).toEqual([{ lens: 'raw' }, { lens: 'tens' }]);
  expect((await tenant.get('/jobs/Publish tens')).steps.publish.projectVersion).toBe(2);
});
