import { expect, test } from 'vitest';
import {
  clickButton,
  clickLink,
  clickMenuItem,
  csvFile,
  field,
  portalForFile,
  tableCells,
  waitForText,
} from './portal.ts';

const { server, signIn } = portalForFile();

/** The row number and cells of each fully visible row. */
const rowsInView = (page) =>
  page.getByRole('region', { name: 'Rows' }).evaluate((grid) => {
    const top = grid.querySelector('.grid-head').getBoundingClientRect().bottom;
    const bottom = grid.getBoundingClientRect().top + grid.clientHeight;
    const numbers = [...grid.querySelectorAll('.gutter span')];
    const numberOf = (row) =>
      numbers.find((each) => each.getBoundingClientRect().top === row.getBoundingClientRect().top);
    return [...grid.querySelectorAll('[role=row]')]
      .filter((row) => row.getBoundingClientRect().top >= top - 1 && row.getBoundingClientRect().bottom <= bottom + 1)
      .map((row) => [numberOf(row), ...row.children].map((cell) => cell.textContent));
  });

test('the grid reaches every row of a dataset taller than a browser can lay out, and the wheel skips none', async () => {
  const tenant = await server.tenant();
  const rows = 1_500_000;
  await tenant.upload('tall', `n\n${Array.from({ length: rows }, (_, at) => at + 1).join('\n')}\n`);
  const page = await signIn(tenant, '/library/tall');
  const topRow = async () => (await rowsInView(page))[0];
  await expect.poll(topRow).toEqual(['1', '1']);

  await field(page, 'Go to row').fill('777,777');
  await page.keyboard.press('Enter');
  await expect.poll(topRow).toEqual(['777,777', '777777']);
  await page.getByRole('region', { name: 'Rows' }).hover();
  await page.mouse.wheel(0, 300);
  await expect.poll(topRow).toEqual(['777,787', '777787']);
  await page.mouse.wheel(0, -600);
  await expect.poll(topRow).toEqual(['777,767', '777767']);

  await page.getByRole('region', { name: 'Rows' }).focus();
  await page.keyboard.press('End');
  await expect.poll(async () => (await rowsInView(page)).at(-1)).toEqual(['1,500,000', '1500000']);
  await page.keyboard.press('Home');
  await expect.poll(topRow).toEqual(['1', '1']);
});

test('versions are compared, restored and downloaded', async () => {
  const tenant = await server.tenant();
  await tenant.upload('prices.v2', 'sku,price\nrye,22.10\nspelt,31.25\n');
  await tenant.upload('prices.v2', 'sku,price\nrye,23.00\nwheat,16.80\n');
  const page = await signIn(tenant, '/library/prices.v2?tab=versions');
  await clickButton(page, 'Compare version 2');
  await waitForText(page, '2 added');
  await field(page, 'Match rows by').selectOption('sku');
  await waitForText(page, '1 changed');
  expect(await page.getByRole('region', { name: 'Changed rows' }).locator('del').allTextContents()).toEqual(['22.10']);
  await clickButton(page, 'Close');

  await clickButton(page, 'Restore version 1');
  await clickButton(page, 'Restore');
  await waitForText(page, 'Restored from version 1');
  await clickLink(page, 'Data');
  await expect
    .poll(() => tableCells(page.getByRole('table')))
    .toEqual([
      ['rye', '22.10'],
      ['spelt', '31.25'],
    ]);
  const saved = page.waitForEvent('download');
  await clickButton(page, 'Download');
  await clickMenuItem(page, 'CSV');
  expect((await (await (await saved).createReadStream()).toArray()).join('').split(/\r?\n/)).toEqual([
    '\ufeffsku,price',
    'rye,22.10',
    'spelt,31.25',
    '',
  ]);
});

test('a dropped file in another encoding is refused with its cause, and loads once the encoding is given', async () => {
  const page = await signIn(await server.tenant(), '/library', { expectedStatuses: [422] });
  await waitForText(page, 'The library is empty');
  await page.getByRole('button', { name: 'Upload' }).waitFor();
  const dataTransfer = await page.evaluateHandle(() => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([Uint8Array.from('name,n\nCafé,1\n', (letter) => letter.charCodeAt(0))], 'shops.csv'));
    return transfer;
  });
  await page.dispatchEvent('main', 'drop', { dataTransfer });
  await waitForText(page.locator('.notice'), 'is not valid utf-8 text. Set the “Encoding” option');
  await field(page, 'Encoding').fill('windows-1252');
  await waitForText(page, 'Café');
  await clickButton(page, 'Add to the library');
  await expect.poll(() => tableCells(page.getByRole('table', { name: 'shops' }))).toEqual([['Café', '1']]);
});

test('a file is imported from a connection, prepared in a project, and published by Automate', async () => {
  const tenant = await server.tenant();
  await tenant.put('/files/inbox/in/bags.csv', 'sku,bags\nrye,40\nrye,2\nspelt,5\n');
  const page = await signIn(tenant, '/library', { expectedStatuses: [422] });
  await clickButton(page, 'Import');
  await clickButton(page, 'Browse');
  await clickButton(page, 'in');
  await page.getByRole('button', { name: 'bags.csv' }).click();
  await waitForText(page, 'Preview of in/bags.csv');
  await field(page, 'Dataset').fill('bags');
  await clickButton(page, 'Add to the library');
  await waitForText(page, 'Imported from inbox: in/bags.csv');

  await clickLink(page, 'Projects');
  await clickButton(page, 'New project');
  await field(page, 'Name').fill('totals');
  await field(page, 'Base dataset').selectOption('bags');
  await clickButton(page, 'Create');
  await clickLink(page, 'YAML');
  const recipe = (column) =>
    `base: bags\nsteps:\n  - { type: group, by: [sku], aggregates: { total: sum(${column}) } }\n  - { type: lens, name: by-sku }`;
  await field(page, 'Definition').fill(recipe('bgs'));
  await waitForText(page, 'Line 3: There is no column named "bgs".');
  await field(page, 'Definition').fill(recipe('bags'));
  await clickButton(page, 'Save');
  await waitForText(page, 'Saved as version 2.');

  await clickLink(page, 'Steps');
  await expect
    .poll(() => tableCells(page.getByRole('table', { name: 'Preview' })))
    .toEqual([
      ['rye', '42'],
      ['spelt', '5'],
    ]);
  await clickButton(page, 'Automate');
  await field(page, 'bags').selectOption('Current version, pinned on save');
  await waitForText(page, 'the job will run once and then skip');
  await field(page, 'Also export to').selectOption('exports');
  await clickButton(page, 'Create the job');
  await clickButton(page, 'Add to Queue');
  await clickLink(page, 'View run');
  await waitForText(page, '2 rows exported to exports');
  await clickLink(page, 'View AnswerSet');
  await expect
    .poll(() => tableCells(page.getByRole('table', { name: 'by-sku' })))
    .toEqual([
      ['rye', '42'],
      ['spelt', '5'],
    ]);
  await clickLink(page, 'Lineage');
  await waitForText(page.getByRole('region', { name: 'Lineage' }), 'Publishes totals');
});

test('an upload updates the rows that match by its identifiers', async () => {
  const tenant = await server.tenant();
  await tenant.upload('stock', 'sku,units\nrye,1\nspelt,2\n');
  const page = await signIn(tenant, '/library');
  await clickButton(page, 'Upload');
  await field(page.getByRole('dialog'), 'File').setInputFiles(csvFile('stock.csv', 'sku,units\nrye,5\n'));
  await page.getByRole('region', { name: 'The first rows' }).waitFor();
  await field(page, 'Write strategy').selectOption('Update, or else insert');
  await field(page, 'Identifiers').fill('sku');
  await field(page, 'Date column').focus();
  await clickButton(page, 'Add to the library');
  await waitForText(page, 'Version 2 of stock has 2 rows.');
  expect((await tenant.rows('stock')).sort()).toEqual([
    ['rye', 5],
    ['spelt', 2],
  ]);
});

test('a comparison matches only by columns of both versions, and shows the changed column of a wide table', async () => {
  const tenant = await server.tenant();
  const fillers = Array.from({ length: 30 }, (_, at) => `filler${at}`);
  const ones = fillers.map(() => 1);
  await tenant.upload('wide', `${fillers},id,price\n${ones},7,10\n`);
  await tenant.upload('wide', `${fillers},id,price,added\n${ones},7,11,x\n`, 'columnTypes=filler9:text');
  const page = await signIn(tenant, '/library/wide?tab=versions');
  await clickButton(page, 'Compare version 2');
  await field(page, 'Match rows by').selectOption('id');
  expect(await field(page, 'Match rows by').getByRole('option').allTextContents()).not.toContain('added');
  const headings = page.getByRole('region', { name: 'Changed rows' }).getByRole('columnheader');
  await expect.poll(async () => (await headings.allTextContents()).slice(0, 3)).toEqual(['id', 'price', 'filler0']);
});

test('a line break in a cell is marked, and the lineage shows a project that no job publishes', async () => {
  const tenant = await server.tenant();
  await tenant.upload('notes', 'id,note\n1,"first\nsecond"\n');
  await tenant.put('/projects/tidy', { base: 'notes', steps: [{ type: 'lens', name: 'tidy' }] });
  const page = await signIn(tenant, '/library/notes');
  await expect.poll(() => tableCells(page.getByRole('table'))).toEqual([['1', 'first ↵ second']]);
  await clickLink(page, 'Lineage');
  await page.getByRole('region', { name: 'Lineage' }).getByRole('link', { name: 'tidy' }).click();
  await page.waitForURL('**/projects/tidy');
});
