import { expect, test } from 'vitest';
import { clickButton, clickLink, clickMenuItem, field, portalForFile, waitForText } from './portal.ts';
import { addFromColumnMenu, addStep, selectColumns, stepForm, stepLabels, stepRow } from './project-editor.ts';

const { server, signIn } = portalForFile();

const lens = { type: 'lens', name: 'out' };
const double = { type: 'compute', column: 'twice', expression: 'n * 2' };

async function createWorkspace(steps, csv = 'n,town\n1,Oslo\n2,oslo\n') {
  const tenant = await server.tenant();
  await tenant.upload('items', csv);
  await tenant.put('/projects/p', { base: 'items', steps });
  return tenant;
}

test('an edit under Steps asks before it drops YAML that cannot be read', async () => {
  const page = await signIn(await createWorkspace([double]), '/projects/p?tab=yaml');
  await field(page, 'Definition').fill('base: [items');
  await waitForText(page, 'YAML not saved');
  await clickLink(page, 'Steps');
  await field(stepForm(page), 'Formula').press('9');
  await clickButton(page, 'Keep the YAML');
  await expect.poll(() => field(stepForm(page), 'Formula').textContent()).toBe('n * 2');
  await clickLink(page, 'YAML');
  await waitForText(page, 'base: [items');
  await clickLink(page, 'Steps');
  await stepRow(page, 1).press('Delete');
  await clickButton(page, 'Drop it and make the change');
  await expect.poll(() => stepLabels(page)).toEqual([]);
});

test('a step added to a reopened project is published, and the dialog names steps that are not', async () => {
  const tenant = await createWorkspace([lens]);
  const page = await signIn(tenant, '/projects/p');
  await addStep(page, 'Number the rows');
  await stepRow(page, 1).press('Alt+ArrowDown');
  await clickButton(page, 'Publish now');
  await waitForText(page.getByRole('dialog'), 'Step 2 is after the last lens, and will not be published.');
  await clickButton(page, 'Cancel');
  await clickButton(page, 'Undo');
  await clickButton(page, 'Publish now');
  await clickButton(page.getByRole('dialog'), 'Publish');
  await page.getByRole('link', { name: 'View AnswerSet' }).first().waitFor();
  expect((await tenant.get('/datasets/out/rows')).rows[0]).toEqual([1, 'Oslo', 1]);
});

test('an unfinished step is saved once it is muted', async () => {
  const tenant = await createWorkspace([lens]);
  const page = await signIn(tenant, '/projects/p');
  await addStep(page, 'Look up');
  await stepRow(page, 1).press('m');
  await clickButton(page, 'Save');
  await waitForText(page, 'Saved as version 2.');
  expect((await tenant.get('/projects/p')).steps).toMatchObject([{ type: 'lookup', muted: true }, lens]);
  await stepRow(page, 1).press('m');
  await stepRow(page, 1).getByRole('img', { name: 'Not finished' }).waitFor();
});

test("a pivot's column that the sample lacks is offered, and a failed preview still offers all rows", async () => {
  const rows = Array.from({ length: 60_000 }, (_, n) => `${n % 2},${n === 59_999 ? 'Rare' : 'Oslo'}`);
  const pivot = { type: 'pivot', by: ['n'], column: 'town', aggregates: { rows: 'count()' } };
  const tenant = await createWorkspace([pivot, { type: 'sort', by: ['Nowhere'] }], `n,town\n${rows.join('\n')}\n`);
  const page = await signIn(tenant, '/projects/p', { expectedStatuses: [422] });
  await waitForText(page, 'There is no preview');
  await page.getByRole('button', { name: 'Use all' }).waitFor();
  await stepRow(page, 2).press('Delete');
  await addStep(page, 'Keep columns');
  await selectColumns(page, 'Columns', 'Rare');
  await waitForText(page, '2 rows · 1 column');
  await waitForText(page, 'A sample');
});

test("later steps follow a computed column's name as it is typed, and a job that needs the old name is named", async () => {
  const sort = (column) => ({ type: 'sort', by: [column, 'n'] });
  const tenant = await createWorkspace([double, sort('twice'), lens]);
  const lenses = [{ lens: 'out', write: 'upsert', identifiers: ['twice'] }];
  await tenant.put('/jobs/daily', { steps: { publish: { type: 'publish', project: 'p', lenses } } });
  const page = await signIn(tenant, '/projects/p?step=1');
  const name = stepForm(page).locator('input').first();
  await name.clear();
  await name.pressSequentially('net');
  await expect
    .poll(() => stepLabels(page))
    .toEqual(['1 Compute a column net = n * 2', '2 Sort net ↑, n ↑', '3 Lens out']);
  await waitForText(page, 'The job daily could not publish these steps. The lens "out" has no column named "twice"');
});

test('a cluster cannot be merged into empty text', async () => {
  const page = await signIn(await createWorkspace([]), '/projects/p');
  await addFromColumnMenu(page, 'town', 'Cluster and edit…');
  await clickButton(page, 'Review clusters…');
  await page.getByLabel('New value for').fill(' ');
  await waitForText(page, 'Type the value that each ticked cluster becomes.');
  expect(await page.getByRole('button', { name: 'Merge 1 cluster' }).isDisabled()).toBe(true);
});

test('an admin deletes the earlier drafts, after being asked', async () => {
  const tenant = await createWorkspace([]);
  await tenant.put('/projects/p/draft', {});
  await tenant.delete('/projects/p/draft');
  const page = await signIn(tenant, '/projects/p');
  await clickButton(page, 'More for p');
  await clickMenuItem(page, 'Earlier drafts…');
  await clickButton(page, 'Delete all…');
  await waitForText(page, 'Delete 1 earlier draft?');
  await clickButton(page, 'Delete');
  await expect.poll(async () => (await tenant.get('/earlier-drafts/project/p')).items).toEqual([]);
});
