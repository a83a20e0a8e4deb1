import { expect, test } from 'vitest';
import {
  addStep,
  addStepAt,
  drawWire,
  exportJob,
  kindButton,
  openTab,
  renameStep,
  selectStep,
  sidePane,
  stepNode,
  stepStates,
  textbox,
} from './canvas.ts';
import { clickButton, clickLink, csvFile, field, portalForFile, runState, waitForText } from './portal.ts';

const { server, signIn } = portalForFile();

test('a workflow with a file wait, a branch, a loop and an error path is drawn, tested and deployed', async () => {
  const tenant = await server.tenant();
  const page = await signIn(tenant, '/schedules');
  const pane = sidePane(page);
  await clickButton(page, 'New workflow');
  await field(page, 'Job name').fill('ledger close');
  await clickButton(page, 'Open the canvas');

  await addStep(page, 'Wait for a file');
  await waitForText(stepNode(page, 'arrive').locator('.step-errors'), '1');
  await textbox(pane, 'Path').fill('ledger*.csv');
  await field(pane, 'Variable for its path').fill('file');

  await addStepAt(page, 'arrive', 'after', 'Import');
  await field(pane, 'Into the dataset').fill('ledger');
  await field(pane, 'Path').fill('${file}');

  await addStepAt(page, 'load', 'after', 'Branch');
  await renameStep(page, 'size');
  await textbox(pane, 'Tag').first().fill('Large');
  await textbox(pane, 'When').first().fill('steps.lod.rowCount > 2');
  await waitForText(stepNode(page, 'size').locator('.step-errors'), '1');
  await textbox(pane, 'When').first().fill('steps.load.rowCount > 2');

  await addStepAt(page, 'size', 'for the case Large of', 'For each');
  await textbox(pane, 'Items: an expression').fill("list('north', 'south')");
  await field(pane, 'Variable for the item').fill('region');
  await clickButton(page, 'Add a step inside each');
  await addStep(page, 'Set variables');
  await field(pane, 'Variable').fill('last');
  await textbox(pane, 'Value').fill('upper(region)');
  await waitForText(pane.locator('.sample-result'), 'NORTH');

  await clickButton(page, 'Zoom to fit');
  await addStepAt(page, 'size', 'for the case Otherwise of', 'Delay');
  await field(pane, 'Delay').fill('1ms');

  await clickButton(page, 'Close the properties');
  await kindButton(page, 'Approval').dragTo(page.locator('.canvas'), { targetPosition: { x: 330, y: 600 } });
  await renameStep(page, 'look');
  await textbox(pane, 'Message').fill('${file} did not load: ${steps.load.error}');
  await waitForText(page, '2 errors');
  await drawWire(page, 'load', 'error', 'look');
  await waitForText(page, 'No errors');
  await openTab(page, 'Execution');
  await waitForText(pane, 'load fails');
  await clickButton(page, 'Tidy up');

  const drawn = {
    steps: {
      arrive: { type: 'wait', file: { connection: 'inbox', path: 'ledger*.csv', variable: 'file' } },
      load: { type: 'import', after: ['arrive'], dataset: 'ledger', from: { connection: 'inbox', path: '${file}' } },
      size: {
        type: 'branch',
        after: ['load'],
        conditions: [
          { tag: 'Large', when: 'steps.load.rowCount > 2' },
          { tag: 'Otherwise', when: true },
        ],
      },
      each: {
        type: 'for-each',
        after: ['size.Large'],
        items: "list('north', 'south')",
        variable: 'region',
        steps: { set: { type: 'expression', assignments: [{ variable: 'last', value: 'upper(region)' }] } },
      },
      pause: { type: 'wait', after: ['size.Otherwise'], delay: '1ms' },
      look: { type: 'wait', after: ['load.error'], approval: { message: '${file} did not load: ${steps.load.error}' } },
    },
  };
  expect(await exportJob(page)).toEqual(drawn);

  const files = await page.context().newPage();
  await files.goto('/files');
  async function putFile(text) {
    await files.locator('input[type=file]').setInputFiles(csvFile('ledger.csv', text));
    await waitForText(files.getByRole('table'), 'ledger.csv');
  }
  async function testIt() {
    await clickButton(page, 'Test…');
    await clickButton(page, 'Run the test');
  }

  await testIt();
  await expect.poll(() => stepStates(page)).toMatchObject({ arrive: 'waiting', load: 'pending' });
  await putFile('');
  await expect
    .poll(() => stepStates(page))
    .toMatchObject({ arrive: 'success', load: 'error', size: 'skipped', look: 'waiting' });
  await waitForText(page, 'ledger.csv did not load:');
  await clickButton(page, 'Review and approve…');
  await clickButton(page, 'Approve');
  await waitForText(page.locator('.run-summary'), 'Completed with errors');

  await putFile('account,amount\ncash,10\nstock,20\nloans,-5\n');
  await clickButton(files, 'Replace it');
  await waitForText(files.getByRole('table'), /41 B/);
  await testIt();
  await expect
    .poll(() => stepStates(page))
    .toEqual({
      arrive: 'success',
      load: 'success',
      size: 'success',
      each: 'success',
      'each/set': 'success',
      pause: 'skipped',
      look: 'skipped',
    });
  await waitForText(page, 'What ledger would hold');
  expect(await page.locator('.wire.taken').count()).toBe(3);
  await selectStep(page, 'load');
  await waitForText(pane, '3 rows');

  expect(await page.getByRole('button', { name: 'Undo' }).isEnabled()).toBe(true);
  await clickButton(page, 'Deploy…');
  await clickButton(page, 'Deploy');
  await waitForText(page, 'Live, version 1');
  await clickLink(page, 'ledger close');
  await clickButton(page, 'Add to Queue');
  await clickLink(page, 'View run');
  await expect.poll(() => runState(page)).toBe('Success');
  await waitForText(page, '"SOUTH"');
  expect(await tenant.get('/jobs/ledger close')).toEqual(drawn);
});
