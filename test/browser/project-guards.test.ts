import { expect, test } from 'vitest';
import { clickButton, field, portalForFile, waitForText } from './portal.ts';
import { addFromColumnMenu, expectRows, stepForm, stepRow } from './project-editor.ts';

const { server, signIn } = portalForFile();

const lens = { type: 'lens', name: 'out' };

test('values that cannot be converted show at their step, and one click leaves them empty', async () => {
  const tenant = await server.tenant();
  await tenant.upload('orders', 'amount\n900\n5O\nl2\nn/a\n');
  const retype = { type: 'retype', columns: ['amount'], to: 'integer' };
  await tenant.put('/projects/p', { base: 'orders', steps: [retype, lens] });
  const page = await signIn(tenant, '/projects/p');
  await stepRow(page, 1).getByRole('img', { name: 'Would stop a publish' }).waitFor();
  await stepRow(page, 1).click();
  await waitForText(page, '2 values cannot be converted, so a publish would stop here.');
  await waitForText(page, '"l2" is not a valid integer. (amount = "l2")');
  await clickButton(page, 'Leave such values empty');
  await stepForm(page).getByText('3 cells became null.').waitFor();
  await clickButton(page, 'Save');
  await waitForText(page, 'Saved as version 2.');
  expect((await tenant.get('/projects/p')).steps[0]).toEqual({ ...retype, onError: 'empty' });
});

test('later steps follow a rename as it is typed, muted and removed', async () => {
  const tenant = await server.tenant();
  await tenant.upload('orders', 'id,region\n1,north\n');
  await tenant.upload('customers', 'id,region\n1,south\n');
  const stepsBy = (column) => [
    { type: 'compute', column: 'are', expression: `upper(${column})` },
    { type: 'lookup', dataset: 'customers', on: { id: 'id' } },
    { type: 'group', by: [column, 'are'] },
    lens,
  ];
  await tenant.put('/projects/p', { base: 'orders', steps: stepsBy('region') });
  const page = await signIn(tenant, '/projects/p');
  async function savesAs(version, steps) {
    await clickButton(page, 'Save');
    await waitForText(page, `Saved as version ${version}.`);
    expect((await tenant.get('/projects/p')).steps).toEqual(steps);
  }
  await stepRow(page, 0).click();
  await expectRows(page, [['1', 'north']]);
  await addFromColumnMenu(page, 'region', 'Rename…');
  await field(stepForm(page), 'New name').clear();
  // While it is being typed, the name briefly equals that of the computed column, "are".
  await field(stepForm(page), 'New name').pressSequentially('area');
  await stepRow(page, 4).click();
  await expectRows(page, [['north', 'NORTH']]);
  const rename = { type: 'rename', columns: { region: 'area' } };
  await savesAs(2, [rename, ...stepsBy('area')]);
  await stepRow(page, 1).press('m');
  await savesAs(3, [{ ...rename, muted: true }, ...stepsBy('region')]);
  await stepRow(page, 1).press('m');
  await stepRow(page, 1).press('Delete');
  await savesAs(4, stepsBy('region'));
});

test('Publish now refuses the name of the base', async () => {
  const tenant = await server.tenant();
  await tenant.upload('orders', 'n\n1\n');
  await tenant.put('/projects/p', { base: 'orders', steps: [lens] });
  const page = await signIn(tenant, '/projects/p', { expectedStatuses: [422] });
  await clickButton(page, 'Publish now');
  const dialog = page.getByRole('dialog');
  await field(dialog, 'AnswerSet name').fill('orders');
  await waitForText(dialog, 'The project reads this dataset.');
  await clickButton(dialog, 'Publish');
  await dialog.locator('.field-error').getByText('cannot be published as "orders"').waitFor();
  expect((await tenant.get('/datasets/orders')).version).toBe(1);
});
