import { expect, test } from 'vitest';
import { addStep, exportJob, paste, selectStep, sidePane, textbox } from './canvas.ts';
import { clickButton, clickLink, field, portalForFile, waitForText } from './portal.ts';

const { server, signIn } = portalForFile();

const load = { type: 'import', dataset: 'orders', from: { connection: 'inbox', path: 'a.csv' } };

async function openCanvas(tenant) {
  const page = await signIn(tenant, '/workflows/flow');
  await page.locator('.canvas').waitFor();
  return { page, pane: sidePane(page) };
}

async function typeInto(page, label, text) {
  await textbox(sidePane(page), label).first().fill('');
  await page.keyboard.type(text);
}
const suggestion = (page, name) => page.getByRole('option').filter({ hasText: name }).first();

test("a step's results complete with their types and meanings, and a wrong name is a fault", async () => {
  const tenant = await server.tenant();
  const route = { type: 'branch', after: ['load', 'each'], conditions: [{ tag: 'Yes', when: true }] };
  const each = { type: 'for-each', items: [1], variable: 'item', steps: { inner: load } };
  await tenant.put('/jobs/flow', { steps: { load, each, route, beside: load } });
  const { page, pane } = await openCanvas(tenant);
  await selectStep(page, 'route');
  await typeInto(page, 'When', 'steps.load.row');
  await waitForText(suggestion(page, 'steps.load.rowsLoaded'), 'integer');
  await waitForText(page, 'All the rows that its datasets hold');
  await suggestion(page, 'steps.load.rowsLoaded').click();
  await page.keyboard.type(' = 0');
  await waitForText(page, 'No errors');
  expect(await textbox(pane, 'When').first().textContent()).toBe('steps.load.rowsLoaded = 0');

  for (const [formula, message] of [
    ['steps.load.rows > 1000', 'Did you mean rowCount or rowsLoaded?'],
    ['steps.inner.rowCount > 1000', 'is inside the loop "each"'],
    ['steps.beside.rowCount > 1000', 'does not come before "route"'],
  ]) {
    await textbox(pane, 'When').first().fill(formula);
    await waitForText(pane, message);
    await waitForText(page, '1 error');
  }
});

test('every field that takes an expression completes the results', async () => {
  const tenant = await server.tenant();
  await tenant.upload('orders', 'id\n1\n');
  await tenant.put('/projects/tidy', { base: 'orders', steps: [{ type: 'lens', name: 'all' }] });
  await tenant.put('/connections/db', { type: 'postgres', host: 'db.example.com', database: 'd', user: 'u' });
  const exported = { lens: 'all', export: { connection: 'exports', path: 'all.csv' } };
  const fields = {
    file: [{ ...load, dataset: 'more' }, 'Path', '${'],
    table: [{ ...load, dataset: 'rows', from: { connection: 'db', query: 'select 1' } }, 'Or a query', '${'],
    publish: [{ type: 'publish', project: 'tidy', lenses: [exported] }, 'Export path', '${'],
    call: [{ type: 'call', url: 'https://example.com', body: {} }, 'Body', '${'],
    query: [{ type: 'wait', records: { connection: 'db', query: 'select 1' } }, 'Query', '${'],
    filter: [{ type: 'wait', records: { dataset: 'orders' } }, 'Filter', 'id > '],
  };
  const steps = Object.entries(fields).map(([name, [step]]) => [name, { ...step, after: ['the load'] }]);
  await tenant.put('/jobs/flow', { steps: { 'the load': load, ...Object.fromEntries(steps) } });
  const { page, pane } = await openCanvas(tenant);
  for (const [name, [, label, start]] of Object.entries(fields)) {
    await selectStep(page, name);
    await typeInto(page, label, `${start}steps.[the load].rowC`);
    await suggestion(page, 'steps.[the load].rowCount').click();
    expect(await textbox(pane, label).textContent()).toContain(`${start}steps.[the load].rowCount`);
    await clickButton(page, 'Close the properties');
  }
});

async function tenantWithJobs() {
  const tenant = await server.tenant();
  for (const name of ['extract', 'sales', 'board'])
    await tenant.put(`/jobs/${name}`, { steps: { a: { type: 'logic' } } });
  return tenant;
}

test("a pasted table of job names runs each job, and the run's page links to each", async () => {
  const tenant = await tenantWithJobs();
  const { page, pane } = await openCanvas(tenant);
  await paste(page, 'First step, Next step\nextract, sales\nsales, board');
  await waitForText(pane, '3 tasks');
  await clickButton(page, 'Deploy…');
  await clickButton(page, 'Deploy');
  await waitForText(page, 'Live, version 1');

  const { id, steps } = await tenant.run('flow');
  for (const job of ['extract', 'sales', 'board']) {
    await page.goto(`/runs/${id}`);
    await clickLink(page, `Open the run of ${job}`);
    await page.waitForURL(`**/runs/${(await tenant.runsOf(job, 1))[0].id}`);
  }
  expect(steps.chain.result).toMatchObject({ tasks: 3, succeeded: 3 });
});

test('job names in the form of a chain choose to run jobs, and one job for every task is a fault', async () => {
  const { page, pane } = await openCanvas(await tenantWithJobs());
  await addStep(page, 'Task chain');
  await textbox(pane, 'First → Next: pasted text').fill('extract → sales → board');
  await field(pane, 'Job').waitFor();
  expect((await exportJob(page)).steps.chain.task).toEqual({ type: 'job', job: '${task}' });
  await field(pane, 'Job').selectOption({ label: 'sales' });
  await page.keyboard.press('ControlOrMeta+s');
  await waitForText(pane, 'Every task would run the job "sales" in the same way.');
});
