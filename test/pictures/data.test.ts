import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { afterAll, expect } from 'vitest';
import { clickButton, clickLink, clickMenuItem, field, tableCells, waitForText } from '../browser/portal.ts';
import {
  addFromColumnMenu,
  addStep,
  expectRows,
  selectColumns,
  selectOption,
  stepForm,
  stepRow,
} from '../browser/project-editor.ts';
import {
  addToQueue,
  besideSidebar,
  chooseUpload,
  endsAs,
  goTo,
  guideForFile,
  putInInbox,
  sample,
  scrollToTop,
} from './demo.ts';

const webServer = createServer((_, response) => response.end(readFileSync(sample('stock.csv')))).listen(0, '127.0.0.1');
await once(webServer, 'listening');
afterAll(() => webServer.close());
const webHost = `127.0.0.1:${webServer.address().port}`;

const guidePage = guideForFile({ allowHosts: [webHost] });

async function upload(page, name) {
  await goTo(page, 'Library');
  await clickButton(page, 'Upload');
  await chooseUpload(page, name);
}

async function prepare(page, project) {
  await clickButton(page, 'Prepare');
  await field(page, 'Name').fill(project);
  await clickButton(page, 'Create');
}

guidePage('first-job', async ({ page, tenant, picture }) => {
  await upload(page, 'stock.csv');
  await clickButton(page, 'Add to the library');
  await page.getByRole('table', { name: 'stock' }).waitFor();
  await prepare(page, 'stock-totals');
  await page.getByRole('columnheader').getByTitle('damp: 3 rows').click();
  await clickButton(page, 'Remove these rows');
  await waitForText(page, '9 rows');
  await addFromColumnMenu(page, 'product', 'Group by it');
  await clickButton(stepForm(page), 'Add aggregate');
  await selectOption(stepForm(page).getByRole('group', { name: 'Aggregate 2' }), 'Of', 'sacks');
  await addStep(page, 'Lens');
  await field(stepForm(page), 'Lens name').fill('stock-by-product');
  await expectRows(page, [
    ['Rye', '2', '200'],
    ['Spelt', '2', '83'],
    ['Strong white', '3', '775'],
    ['Semolina', '2', '116'],
  ]);
  await picture();
  await clickButton(page, 'Automate');
  await clickButton(page, 'Create the job');
  await addToQueue(page);
  await endsAs(page, 'Success');
  await picture('-run');
  await clickLink(page, 'View AnswerSet');
  await clickButton(page, 'Download');
  await clickMenuItem(page, 'Excel');
  expect(await tenant.rows('stock-by-product')).toHaveLength(4);
});

guidePage('find-your-way', async ({ page, picture }) => {
  await page.getByRole('region', { name: 'The first rows of revenue-by-segment' }).waitFor();
  await picture();
  await goTo(page, 'Schedules', 'nightly-sales');
  await waitForText(page, 'Why it is not running');
  await goTo(page, 'Library', 'revenue-by-segment', 'Lineage');
  await waitForText(page.getByRole('region', { name: 'Lineage' }), 'Publishes revenue');
  const help = page.waitForEvent('popup');
  await clickLink(page, 'Help');
  await (await help).getByRole('heading', { name: 'Upload a file and fix how it is read' }).waitFor();
});

guidePage('upload-a-file', async ({ page, tenant, picture }) => {
  await page.setViewportSize({ width: 1200, height: 860 });
  await upload(page, 'price-list.csv');
  await page.getByText('Parse options').click();
  await field(page, 'Date format').fill('dd/MM/yyyy');
  await field(page, 'Words for null').fill('on request');
  await expect
    .poll(async () => (await tableCells(page.getByRole('region', { name: 'The first rows' }))).at(-1))
    .toEqual(['0412', 'Semolina', 'null', '2027-03-01']);
  await picture();
  await clickButton(page, 'Add to the library');
  await page.getByRole('table', { name: 'price-list' }).waitFor();
  expect((await tenant.get('/datasets/price-list')).columns.map(({ type }) => type)).toEqual([
    'text',
    'text',
    'decimal',
    'date',
  ]);
});

guidePage('connect-a-source', async ({ page, picture }) => {
  await goTo(page, 'Connections');
  await clickButton(page, 'New connection');
  await field(page, 'Name').fill('warehouse');
  await field(page, 'Type').selectOption('PostgreSQL');
  const details = { Host: 'db.example.com', User: 'millrace', Password: 'an example', Database: 'sales' };
  for (const [label, text] of Object.entries(details)) await field(page, label).fill(text);
  await picture();

  // That database is made up, so the rest of the walk reads from a web server on this machine.
  await field(page, 'Type').selectOption('HTTP');
  await field(page, 'Base URL').fill(`http://${webHost}/`);
  await clickButton(page, 'Test');
  await page.locator('.outcome[data-tone=good]', { hasText: /./ }).waitFor();
  await clickButton(page, 'Create');
  await goTo(page, 'Library');
  await clickButton(page, 'Import');
  await field(page, 'Connection').selectOption('warehouse');
  await field(page, 'Path').fill('stock.csv');
  await field(page, 'Dataset').fill('stock');
  await page.getByRole('region', { name: 'The first rows' }).waitFor();
  await clickButton(page, 'Add to the library');
  await clickLink(page, 'Automate');
  expect(await field(page, 'Repeat the latest manual import').isChecked()).toBe(true);
});

guidePage('keep-data-up-to-date', async ({ page, tenant, picture }) => {
  await goTo(page, 'Library', 'customers', 'Automate');
  expect(await field(page, 'Path').inputValue()).toBe('customers/*.csv');
  await putInInbox(page, 'customer-changes.csv');
  expect(await field(page, 'Add to the rows').isChecked()).toBe(true);
  await field(page, 'Write strategy').selectOption('Update, or else insert');
  await field(page, 'Identifiers').fill('id');
  await scrollToTop(page.getByRole('heading', { name: 'Steps' }));
  await picture();
  await clickButton(page, 'Create the job');
  await addToQueue(page);
  await endsAs(page, 'Success');
  await waitForText(page, '3 read, 3 loaded, 2 replaced');
  await tenant.run('Load customers');
  expect(await tenant.get('/datasets/customers')).toMatchObject({ rowCount: 61, version: 2 });
});

guidePage('clean-data', async ({ page, picture }) => {
  await upload(page, 'visits.csv');
  await clickButton(page, 'Add to the library');
  await page.getByRole('table', { name: 'visits' }).waitFor();
  await prepare(page, 'clean-visits');
  await addFromColumnMenu(page, 'outcome', 'Trim');
  await addFromColumnMenu(page, 'outcome', 'Change case', 'Lower');
  await addFromColumnMenu(page, 'region', 'Fill nulls…');
  await page.getByRole('columnheader').getByTitle('North: 4 rows').waitFor();
  await picture('', besideSidebar);
  await addFromColumnMenu(page, 'customer', 'Cluster and edit…');
  await clickButton(stepForm(page), 'Review clusters…');
  await waitForText(page, '3 clusters among 7 values');
  await page.getByRole('dialog').getByRole('checkbox').first().check();
  await picture('-clusters');
  await clickButton(page, 'Merge 3 clusters');
  await clickButton(page, 'Done');
  await page.getByRole('columnheader').getByTitle('ordered: 7 rows').click();
  await clickButton(page, 'Keep these rows');
  await waitForText(page, '7 rows');
  await clickButton(page, 'Save');
  await waitForText(page, 'Saved as version 2.');
});

guidePage('combine-and-summarise', async ({ page, picture }) => {
  const form = stepForm(page);
  await goTo(page, 'Library', 'orders');
  await prepare(page, 'sales-by-region');
  await addStep(page, 'Compute a column');
  await field(form, 'Column name').fill('amount');
  await field(form, 'Formula').fill('quantity * [unit price]');
  await waitForText(form, '221.00');
  await addStep(page, 'Look up');
  await selectOption(form, 'Dataset', 'customers');
  await form.getByRole('button', { name: 'customer_id = id 100% match', pressed: true }).waitFor();
  await waitForText(form, '560 rows matched');
  await picture('', besideSidebar);
  await addStep(page, 'Group');
  await selectColumns(page, 'Group by', 'region');
  await clickButton(form, 'Add aggregate');
  await selectOption(form.getByRole('group', { name: 'Aggregate 2' }), 'Of', 'amount');
  await addFromColumnMenu(page, 'sum_amount', 'Sort descending');
  await waitForText(page, '4 rows');
  await clickButton(page, 'Save');
  await waitForText(page, 'Saved as version 2.');
});

guidePage('publish-and-export', async ({ page, picture }) => {
  await goTo(page, 'Projects', 'revenue');
  await stepRow(page, 3).click();
  await clickButton(page, 'Add a step');
  await page.getByRole('option', { name: 'Lens', exact: true }).click();
  await field(stepForm(page), 'Lens name').fill('order-lines');
  await clickButton(page, 'Automate');
  await field(page, 'Project version').selectOption('Always the latest');
  await field(page, 'Also export to').first().selectOption('exports');
  await field(page, 'Export path').fill('order-lines.xlsx');
  await field(page, 'Publish this lens').last().uncheck();
  await scrollToTop(page.getByRole('heading', { name: 'Steps' }));
  await picture();
  await clickButton(page, 'Create the job');
  await addToQueue(page);
  await endsAs(page, 'Success');
  await goTo(page, 'Files', 'Exports');
  await clickButton(page, 'Download order-lines.xlsx');
});

guidePage('compare-and-restore', async ({ page, tenant, picture }) => {
  await goTo(page, 'Library', 'customers');
  await clickButton(page, 'More for customers');
  await clickMenuItem(page, 'Upload a new version…');
  await chooseUpload(page, 'customer-list.csv');
  await clickButton(page, 'Add to the library');
  await waitForText(page, 'Version 2 of customers has 60 rows.');
  await clickLink(page, 'Versions');
  await clickButton(page, 'Compare version 2');
  await field(page, 'Match rows by').selectOption('id');
  await waitForText(page, '2 changed');
  await page.setViewportSize({ width: 1200, height: 820 });
  await picture();
  await clickButton(page, 'Close');
  await clickButton(page, 'Restore version 1');
  await clickButton(page, 'Restore');
  await waitForText(page, 'Restored from version 1');
  expect(await tenant.get('/datasets/customers')).toMatchObject({ rowCount: 60, version: 3 });
});
