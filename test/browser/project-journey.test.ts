import { expect, test } from 'vitest';
import { choose, csv, field, follow, portalForFile, press, sees } from './portal.ts';
import { addStep, columnMenu, formOf, pick, showsRows, stepsOf, tick } from './project-editor.ts';

const { server, signIn } = portalForFile();

const orders = `id,customer_id,status,quantity,price
1,1, Shipped,2,10.50
2,2,shipped ,1,99.00
3,1,CANCELLED,5,10.50
4,3,pending,3,4.25
5,9,shipped,1,7.00
6,4,,2,20.00
`;
const customers = 'id,segment\n1,Home Office\n2,Retail\n3,home office\n4,Retail\n';

test('two files are uploaded, cleaned, looked up, grouped, given a lens and a schedule, and the AnswerSet is right', async () => {
  const page = await signIn(await server.tenant(), '/library', { viewport: { width: 1700, height: 900 } });
  for (const [name, text] of Object.entries({ customers, orders })) {
    await follow(page, 'Library');
    await page.getByRole('button', { name: 'Upload' }).first().click();
    await field(page, 'File').setInputFiles(csv(`${name}.csv`, text));
    await sees(page, 'Preview');
    await press(page, 'Add to the library');
    await page.getByRole('table', { name }).waitFor();
  }
  await press(page, 'Prepare');
  await field(page, 'Name').fill('revenue');
  await press(page, 'Create');
  const form = formOf(page);

  await columnMenu(page, 'status', 'Trim');
  await columnMenu(page, 'status', 'Change case', 'Lower');
  await sees(page.locator('.column-shape'), /^shipped$/);
  await page.getByRole('columnheader').getByTitle('cancelled: 1 row').click();
  await showsRows(page, [['3', '1', 'cancelled', '5', '10.50']]);
  await press(page, 'Remove these rows');
  await sees(page, '5 rows');

  await addStep(page, 'Compute a column');
  await field(form, 'Column name').fill('amount');
  await field(form, 'Formula').pressSequentially('quantity * price');
  await sees(form, '21.00');

  await addStep(page, 'Look up');
  await pick(form, 'Dataset', 'customers');
  await form.getByRole('button', { name: 'customer_id = id 80% match', pressed: true }).waitFor();
  await sees(form, '4 rows matched and 1 did not.');
  await form.getByText('Commonest keys without a match').click();
  await expect.poll(() => form.locator('.frequent span').allTextContents()).toEqual(['9', '1']);

  await columnMenu(page, 'segment', 'Cluster and edit…');
  await press(form, 'Review clusters…');
  await page.getByLabel('New value for').fill('Home office');
  await press(page, 'Merge 1 cluster');
  await sees(page, 'No clusters are left');
  await press(page, 'Done');

  await columnMenu(page, 'segment', 'Fill nulls…');
  await field(form, 'A value').check();
  await field(form, 'Value').fill('Unknown');

  await addStep(page, 'Group');
  await tick(page, 'Group by', 'segment');
  await press(form, 'Add aggregate');
  await pick(form.getByRole('group', { name: 'Aggregate 2' }), 'Of', 'amount');
  await columnMenu(page, 'sum_amount', 'Sort descending');
  await showsRows(page, [
    ['Retail', '2', '139.00'],
    ['Home office', '2', '33.75'],
    ['Unknown', '1', '7.00'],
  ]);
  await addStep(page, 'Lens');
  await field(form, 'Lens name').fill('by-segment');
  expect((await stepsOf(page))[2]).toBe("3 Filter rows (status = 'cancelled') is not true");

  await press(page, 'Automate');
  await sees(page, 'Automate revenue');
  await press(page, 'Create the job');
  await sees(page, /Every (week on )?Monday|Weekly/i);
  await press(page, 'Add to Queue');
  await follow(page, 'View run');
  await follow(page, 'View AnswerSet');
  const saved = page.waitForEvent('download');
  await page.getByRole('table', { name: 'by-segment' }).waitFor();
  await press(page, 'Download');
  await choose(page, 'CSV');
  expect((await (await (await saved).createReadStream()).toArray()).join('').split(/\r?\n/)).toEqual([
    '\ufeffsegment,rows,sum_amount',
    'Retail,2,139.00',
    'Home office,2,33.75',
    'Unknown,1,7.00',
    '',
  ]);
});
