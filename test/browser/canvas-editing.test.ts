import { expect, test } from 'vitest';
import YAML from 'yaml';
import {
  addStep,
  centreOf,
  drag,
  drawWire,
  exportJob,
  openTab,
  outputPort,
  paste,
  renameStep,
  selectStep,
  sidePane,
  stepNode,
  switchTo,
  textbox,
} from './canvas.ts';
import { clickButton, clickLink, clickMenuItem, field, portalForFile, waitForText } from './portal.ts';

const { server, signIn } = portalForFile();

const delay = (...after) => ({ type: 'wait', delay: '1s', ...(after.length > 0 && { after }) });

async function openCanvas(definition, options) {
  const tenant = await server.tenant();
  if (definition) await tenant.put('/jobs/flow', definition);
  const page = await signIn(tenant, '/workflows/flow', options);
  await page.locator('.canvas').waitFor();
  return { tenant, page, pane: sidePane(page) };
}

const expectFocus = (page, id) => expect.poll(() => page.evaluate(() => document.activeElement.dataset.id)).toBe(id);

test('a workflow is built, wired, changed and saved with the keyboard alone', async () => {
  const { tenant, page, pane } = await openCanvas();
  const { keyboard } = page;
  async function append(search, id) {
    await keyboard.press('a');
    await pane.locator('input:focus').waitFor();
    await keyboard.type(search);
    await keyboard.press('Enter');
    await expectFocus(page, id);
  }
  await append('delay', 'pause');
  await append('appro', 'approve');
  await append('join', 'join');
  await keyboard.press('ArrowLeft');
  await expectFocus(page, 'approve');
  await keyboard.press('Delete');
  await stepNode(page, 'approve').waitFor({ state: 'detached' });
  await keyboard.press('ArrowRight');
  await expectFocus(page, 'pause');
  await keyboard.press('Enter');
  await pane.locator('select:focus').waitFor();
  await keyboard.press('Tab');
  await keyboard.type('90s');
  await keyboard.press('Escape');
  await expectFocus(page, 'pause');
  await keyboard.press('ControlOrMeta+s');
  await waitForText(page, 'Draft saved');
  const saved = { steps: { pause: { type: 'wait', delay: '90s' }, join: { type: 'logic', after: ['pause'] } } };
  expect((await tenant.get('/jobs/flow/draft')).definition).toEqual(saved);

  await keyboard.press('ControlOrMeta+z');
  await waitForText(stepNode(page, 'pause'), '5m');
  await keyboard.press('ControlOrMeta+z');
  await stepNode(page, 'approve').waitFor();
  await keyboard.press('ControlOrMeta+y');
  await keyboard.press('ControlOrMeta+Shift+z');
  await waitForText(page, 'Draft saved');

  await keyboard.press('Shift+ArrowDown');
  expect((await exportJob(page)).layout).toEqual({ pause: [0, 16], join: [264, 0] });
  await selectStep(page, 'pause');
  await keyboard.press('t');
  await waitForText(page, 'Draft saved');
  await keyboard.press('ControlOrMeta+a');
  await waitForText(pane, '2 steps are selected');
  await page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
  await keyboard.press('ControlOrMeta+c');
  await keyboard.press('ControlOrMeta+v');
  expect((await exportJob(page)).steps).toEqual({
    ...saved.steps,
    pause2: saved.steps.pause,
    join2: { type: 'logic', after: ['pause2'] },
  });
});

test('steps are dragged into and out of nested loops, and wires are drawn, rejected, split and removed', async () => {
  const inner = { type: 'while', when: false, steps: { deep: delay() } };
  const { page, pane } = await openCanvas({
    steps: {
      first: delay(),
      last: delay('first'),
      each: { type: 'for-each', items: [1], variable: 'n', steps: { inner } },
    },
  });
  const head = (id) => centreOf(stepNode(page, id).locator('.step-head'));
  await drawWire(page, 'last', 'success', 'first');
  await waitForText(page, 'That wire would make a cycle.');
  await drawWire(page, 'first', 'success', 'each/inner/deep');
  await waitForText(page, 'A wire cannot cross the edge of a loop.');
  await waitForText(page, 'Live, version 1');

  const [a, b] = [
    await centreOf(outputPort(page, 'first', 'success')),
    await centreOf(stepNode(page, 'last').locator('.port.in')),
  ];
  await page.mouse.move((a.x + b.x) / 2, a.y);
  await clickButton(page, 'Insert a step on this wire');
  await waitForText(pane, 'Between first and last');
  await addStep(page, 'Join');
  expect((await exportJob(page)).steps).toMatchObject({ join: { after: ['first'] }, last: { after: ['join'] } });

  await clickButton(page, 'Zoom to fit');
  const deep = await head('each/inner/deep');
  await drag(page, await head('join'), { x: deep.x + 40, y: deep.y + 44 });
  await stepNode(page, 'each/inner/join').waitFor();
  await clickButton(page, 'Tidy up');
  const outer = await head('each');
  await drag(page, await head('each/inner/deep'), { x: outer.x + 330, y: outer.y + 160 });
  await stepNode(page, 'deep').waitFor();
  await drawWire(page, 'each', 'error', 'deep');

  const outlet = await centreOf(outputPort(page, 'last', 'success'));
  await drag(page, outlet, { x: outlet.x + 60, y: outlet.y - 70 });
  await waitForText(pane, 'After last');
  await addStep(page, 'Break');
  await waitForText(pane, 'Outside a loop, a break does something only if');
  await field(pane, 'Interrupt open waits').check();
  await clickButton(page, 'Zoom to fit');
  const start = await centreOf(outputPort(page, 'deep', 'success'));
  await page.mouse.click(start.x + 16, start.y - 2);
  await page.keyboard.press('Delete');

  const { steps, layout } = await exportJob(page);
  expect(steps).toEqual({
    first: delay(),
    last: delay(),
    each: {
      type: 'for-each',
      items: [1],
      variable: 'n',
      steps: { inner: { ...inner, steps: { join: { type: 'logic', after: ['first.success.removed'] } } } },
    },
    deep: delay('each', 'each.error'),
    stop: { type: 'break', interruptWaits: true, after: ['last'] },
  });
  expect(Object.keys(layout).sort()).toEqual([
    'deep',
    'each',
    'each/inner',
    'each/inner/join',
    'first',
    'last',
    'stop',
  ]);
});

test('assignments are reordered and switched off, and renaming a step updates wires and expressions', async () => {
  const assignments = [
    { variable: 'net', value: 100 },
    { variable: 'gross', value: 'net * 2' },
  ];
  const route = {
    type: 'branch',
    after: ['sums'],
    conditions: [{ tag: 'Fine', when: "steps.sums.state = 'success'" }],
  };
  const { page, pane } = await openCanvas({
    steps: { sums: { type: 'expression', assignments }, route, end: delay('route.F') },
  });
  await selectStep(page, 'sums');
  await waitForText(pane.locator('.sample-result').last(), '200');
  await clickButton(pane, 'Move assignment 2 up');
  await waitForText(page, '1 error');
  await waitForText(pane.getByRole('group', { name: 'Assignment 1' }), /"net"/);
  await field(pane, 'On').first().uncheck();
  await waitForText(page, 'No errors');
  await renameStep(page, 'route');
  await waitForText(pane, 'There is already a step named "route".');
  await renameStep(page, 'the sums');
  await selectStep(page, 'route');
  await textbox(pane, 'Tag').fill('Good');
  await openTab(page, 'Execution');
  expect((await exportJob(page)).steps).toEqual({
    'the sums': { type: 'expression', assignments: [{ ...assignments[1], enabled: false }, assignments[0]] },
    route: {
      type: 'branch',
      after: ['the sums'],
      conditions: [{ tag: 'Good', when: "steps.[the sums].state = 'success'" }],
    },
    end: delay('route.Good'),
  });
});

test('a pasted table becomes a chain, whose tasks a test shows', async () => {
  const { page, pane } = await openCanvas();
  await paste(page, 'just some words');
  await waitForText(page, 'Paste steps in YAML, or a table of two columns');
  await paste(page, 'First\tNext\r\nextract\tsales\r\nextract\tstock\r\nsales\tboard\r\nstock\tboard\r\n');
  await waitForText(pane, '4 tasks');
  await field(pane, 'Type of task').selectOption({ label: 'Script' });
  await textbox(pane, 'Code').fill(
    "export default ({ variables }) => { if (variables.task === 'stock') throw new Error('No stock.'); };",
  );
  await clickButton(page, 'Test…');
  await clickButton(page, 'Run the test');
  await waitForText(page.locator('.run-summary'), 'Error');
  await waitForText(pane.getByRole('listitem').filter({ hasText: /^stock/ }), 'No stock.');
  await pane
    .getByRole('listitem')
    .filter({ hasText: /^board/ })
    .getByRole('img', { name: 'Blocked' })
    .waitFor();
});

test('YAML and the canvas show one job, and a job is the same after export and import', async () => {
  const definition = {
    description: 'Two lines:\n  "quoted" and 007',
    triggers: [{ monthly: { on: [{ weekday: 'Mon', nth: 'last' }], at: '07:00' } }],
    variables: { code: '007', none: null, no: 'no', nested: { list: [1, [2]] } },
    steps: { 1: delay(), constructor: { ...delay('1.error'), preferences: { retries: 0 } } },
    layout: { 1: [0, 0], constructor: [320, 96] },
  };
  const { tenant, page } = await openCanvas(definition);
  const text = textbox(page, 'The job in YAML');
  await switchTo(page, 'YAML');
  await switchTo(page, 'Triggers and settings');
  await switchTo(page, 'Canvas');
  await selectStep(page, 'constructor');
  await openTab(page, 'Execution');
  await waitForText(page, 'Live, version 1');
  expect(await exportJob(page)).toEqual(definition);

  await switchTo(page, 'YAML');
  await text.fill('# Mine\nsteps:\n  a: { type: wait, delay: 1s }\n  b: { type: wait, delay: 1s, after: a }\n');
  await waitForText(page, 'Line 4: Write this as a list.');
  await page.reload();
  await waitForText(page, 'Line 4: Write this as a list.');
  expect(await page.getByRole('radio', { name: 'Canvas' }).isDisabled()).toBe(true);
  await text.fill('# Mine\nsteps:\n  a: { type: wait, delay: 1s }\n  b: { type: job, job: gone, after: [c] }\n');
  await waitForText(page, 'Line 4: There is no step named "c" beside this one.');
  await switchTo(page, 'Canvas');
  await clickButton(page, 'Deploy…');
  await waitForText(page, '2 errors');
  await page
    .getByRole('list', { name: 'Errors' })
    .getByRole('button', { name: /"gone"/ })
    .click();
  await page.locator('select[aria-invalid]:focus').waitFor();
  await switchTo(page, 'YAML');
  await waitForText(text, '# Mine');

  const importFile = (name, buffer) =>
    page.locator('input[type=file]').setInputFiles({ name, mimeType: 'text/yaml', buffer });
  await importFile('orders.yaml', Buffer.from('id,amount\n1,2\n'));
  await waitForText(page, 'orders.yaml was not imported. A job is written as fields');
  await importFile('full.yaml', Buffer.from('id #'.padEnd(1e6, 'x')));
  await waitForText(page, 'full.yaml was not imported. A job is written as fields');
  await importFile('over.yaml', Buffer.from('id #'.padEnd(1e6 + 1, 'x')));
  await waitForText(page, 'over.yaml was not imported. A job has at most 1 MB.');
  const file = YAML.stringify({ jobs: { other: { steps: {} }, flow: definition } }).replaceAll('\n', '\r\n');
  await importFile('millrace.yaml', Buffer.from(`\ufeff${file}`, 'utf16le'));
  await waitForText(page, 'Imported millrace.yaml.');
  await clickButton(page, 'Save draft');
  await waitForText(page, 'Draft saved');
  expect((await tenant.get('/jobs/flow/draft')).definition).toEqual(definition);
});

test('unsaved work survives a reload, and a draft is found again', async () => {
  const { tenant, page, pane } = await openCanvas();
  await addStep(page, 'HTTP call');
  await clickButton(page, 'Save draft');
  await waitForText(page, 'Fill in what is missing first.');
  await page.reload();
  await clickLink(page, 'Schedules');
  await waitForText(page, 'Unsaved in this browser');
  await clickLink(page, 'flow');
  await selectStep(page, 'call');
  await textbox(pane, 'URL').fill('https://example.com/start');
  await clickButton(page, 'Save draft');
  await waitForText(page, 'Draft saved');

  const other = await signIn(tenant, '/schedules');
  await waitForText(other.getByRole('list', { name: 'Drafts' }), 'Never deployed');
  await other.keyboard.press('ControlOrMeta+k');
  await other.getByRole('option', { name: 'flow Draft' }).click();
  await waitForText(stepNode(other, 'call'), 'https://example.com/start');
  await clickButton(other, 'More for this workflow');
  await clickMenuItem(other, 'Delete the draft…');
  await clickButton(other.getByRole('dialog'), 'Delete');
  await waitForText(other, 'No steps yet');
  expect((await tenant.get('/drafts')).items).toEqual([]);
});

test('two people editing one job get a conflict, also after a reload or a deploy in between', async () => {
  const { tenant, page: mine } = await openCanvas({ steps: { a: delay(), b: delay('a') } });
  const theirs = await signIn(tenant, '/workflows/flow');
  async function setDelay(page, id, text) {
    await selectStep(page, id);
    await field(sidePane(page), 'Delay').fill(text);
  }
  const delays = async () =>
    Object.values((await tenant.get('/jobs/flow/draft')).definition.steps).map((step) => step.delay);
  await setDelay(mine, 'a', '2s');
  await setDelay(theirs, 'b', '3s');
  await clickButton(theirs, 'Save draft');
  await waitForText(theirs, 'Draft saved');
  await clickButton(mine, 'Save draft');
  await waitForText(mine.getByRole('region', { name: 'Their changes' }), 'Step "b"');
  expect(await delays()).toEqual(['1s', '3s']);
  await mine.reload();
  await clickButton(mine, 'Compare…');
  await clickButton(mine, 'Combine both');
  await clickButton(mine, 'Deploy…');
  expect(await mine.getByRole('dialog').waitFor().then(delays)).toEqual(['2s', '3s']);
  await clickButton(mine, 'Deploy');
  await waitForText(mine, 'Live, version 2');
  await waitForText(stepNode(theirs, 'a'), '2s');

  await setDelay(mine, 'a', '4s');
  await tenant.put('/jobs/flow', { steps: { a: { ...delay(), delay: '5s' }, b: delay('a') } });
  await waitForText(mine, 'Somebody else has changed this job since you began.');
  await clickButton(mine, 'Deploy…');
  await waitForText(mine.getByRole('dialog'), 'Step "a" › Delay');
  await mine.getByRole('radio', { name: 'Theirs: 5s' }).waitFor();
  await clickButton(mine, 'Keep only theirs');
  await waitForText(mine, 'Live, version 3');
  await waitForText(stepNode(mine, 'a'), '5s');
});
