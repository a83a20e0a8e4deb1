import { expect, test } from 'vitest';
import { openTab, selectStep, sidePane, stepNode, textbox } from './canvas.ts';
import { signedInAs } from './people.ts';
import { a11yViolations, clickButton, clickLink, clickMenuItem, field, portalForFile, waitForText } from './portal.ts';

const { server, open, signIn } = portalForFile();

const settings = '/jobs/flow?tab=settings';
const canvas = '/workflows/flow';
const pause = (...after) => ({ type: 'wait', delay: '1ms', ...(after.length > 0 && { after }) });
const live = { description: 'Live', steps: { pause: pause() } };
const dialog = (page) => page.getByRole('dialog');
let workspaceCount = 0;

async function createJob(definition = live) {
  const tenant = await server.tenant();
  await tenant.put('/jobs/flow', definition);
  const draft = async () => (await tenant.get('/jobs/flow/draft')).definition;
  const suffix = `${++workspaceCount}@example.com`;
  async function join(name, path) {
    const member = name + suffix;
    const page = await open(path, { ...(await signedInAs(tenant, member, 'editor')), expectedStatuses: [409] });
    await (path === canvas ? stepNode(page, 'pause') : field(page, 'Description')).waitFor();
    return Object.assign(page, { member });
  }
  return { tenant, draft, join };
}

async function saveDescription(page, text) {
  await field(page, 'Description').fill(text);
  await clickButton(page, 'Save as a draft');
  await page.locator('.save-bar').waitFor({ state: 'detached' });
}

async function runTest(page, tenant) {
  await clickButton(page, 'Run the test');
  await page.waitForURL(/\/runs\//);
  return (await tenant.get(`${new URL(page.url()).pathname}/snapshot`)).definition;
}

test("the draft notice and the job's menu test and deploy what the settings form shows", async () => {
  const { tenant } = await createJob();
  await tenant.put('/jobs/flow/draft', { definition: { ...live, description: 'Older' } });
  const page = await signIn(tenant, settings);
  await field(page, 'Description').fill('Tested');
  await clickButton(page, 'Test the draft…');
  expect((await runTest(page, tenant)).description).toBe('Tested');

  await page.goto(settings);
  await field(page, 'Description').fill('From the menu');
  await clickButton(page, 'More for flow');
  await clickMenuItem(page, 'Test…');
  expect((await runTest(page, tenant)).description).toBe('From the menu');

  await page.goto(settings);
  await field(page, 'Description').fill('Deployed');
  await clickButton(page, 'Deploy the draft…');
  await waitForText(dialog(page), 'Live → Deployed');
  await clickButton(page, 'Deploy');
  await page.getByText('This is a draft').waitFor({ state: 'detached' });
  expect((await tenant.get('/jobs/flow')).description).toBe('Deployed');
  await saveDescription(page, 'Saved afterwards');
});

test('two people who save the settings see each field that differs and whose it is, and combine them', async () => {
  const { draft, join } = await createJob();
  const [a, b] = [await join('a', settings), await join('b', settings)];
  await field(a, 'Description').fill('Mine');
  await field(a, 'No longer than').fill('2h');
  await field(b, 'Done by').fill('7:00 AM');
  await saveDescription(b, 'Theirs');
  await clickButton(a, 'Save as a draft');
  await waitForText(dialog(a), `${b.member} has changed this job`);
  await waitForText(a.getByRole('region', { name: 'Their changes' }), '7:00 AM');
  await waitForText(a.getByRole('region', { name: 'Your changes' }), '2h');
  expect(await a11yViolations(a)).toEqual([]);
  const choices = dialog(a).getByRole('group', { name: 'Description' });
  expect(await choices.getByRole('radio', { name: 'Mine: Mine' }).isChecked()).toBe(true);
  await choices.getByRole('radio', { name: `Theirs (${b.member}): Theirs` }).check();
  await clickButton(a, 'Combine both');
  await a.locator('.save-bar').getByRole('alert').waitFor({ state: 'detached' });
  await clickButton(a, 'Save as a draft');
  await waitForText(a, 'The draft is saved.');
  expect(await draft()).toEqual({ ...live, description: 'Theirs', deadline: { by: '7:00 AM', within: '2h' } });
});

test('settings are saved again after the answer to a save was lost', async () => {
  const { tenant, draft } = await createJob();
  const page = await signIn(tenant, settings, { expectedStatuses: [502] });
  // Reading fails too once the save is sent, so the page cannot find out that it arrived.
  let isSent = false;
  await page.route('**/jobs/flow/draft*', async (route) => {
    isSent ||= route.request().method() === 'PUT';
    if (!isSent) return route.continue();
    await route.fetch();
    await route.fulfill({ status: 502, body: '' });
  });
  await field(page, 'Description').fill('First');
  await clickButton(page, 'Save as a draft');
  await page.locator('.save-bar').getByRole('alert').waitFor();
  await page.unrouteAll();
  await saveDescription(page, 'Second');
  expect((await draft()).description).toBe('Second');
});

test.each([
  ['the settings tab', settings, 'Test the draft…', 'Deploy the draft…'],
  ['the canvas', canvas, 'Test…', 'Deploy…'],
])("%s never tests or deploys a colleague's draft unseen", async (_, path, testLabel, deployLabel) => {
  const { tenant, join } = await createJob();
  await tenant.put('/jobs/flow/draft', { definition: { ...live, description: 'Seen' } });
  const [a, b] = [await join('a', path), await join('b', settings)];
  for (const [label, submit, done] of [
    [testLabel, 'Run the test', 'tested'],
    [deployLabel, 'Deploy', 'deployed'],
  ]) {
    await saveDescription(b, `Before it is ${done}`);
    await clickButton(a, label);
    await waitForText(dialog(a), `${b.member} has changed this job`);
    await waitForText(dialog(a), `Before it is ${done}`);
    await clickButton(a, 'Look them over');
    await clickButton(a, label);
    await waitForText(dialog(a), `The draft has work by`);
    await saveDescription(b, `While it is ${done}`);
    await clickButton(a, submit);
    await waitForText(dialog(a), `so nothing was ${done}`);
    await clickButton(a, 'Cancel');
    await a.reload();
    await waitForText(a, `by ${b.member}`);
  }
  expect((await tenant.get('/runs')).items).toEqual([]);
});

test("the job's menu shows a draft before it tests it, offers the live job, and has a field for each variable", async () => {
  const job = { ...live, variables: { region: 'north' }, variableTypes: { code: 'text' } };
  const { tenant, join } = await createJob(job);
  const [a, b] = [await join('a', settings), await join('b', settings)];
  await saveDescription(b, 'Theirs');
  await a.goto('/schedules');
  await waitForText(a.getByRole('list', { name: 'Drafts' }), b.member);
  await a.goto('/jobs/flow');
  await clickButton(a, 'More for flow');
  await clickMenuItem(a, 'Delete…');
  await waitForText(dialog(a), `The draft has work by ${b.member}.`);
  await clickButton(a, 'Cancel');
  await clickButton(a, 'More for flow');
  await clickMenuItem(a, 'Test…');
  await waitForText(dialog(a), `The draft has work by ${b.member}.`);
  await waitForText(dialog(a), 'Live → Theirs');
  await field(a, 'What to test').selectOption({ label: 'Version 1, which is live' });
  await field(a, 'region').fill('south');
  await field(a, 'code').fill('007');
  expect(await runTest(a, tenant)).toEqual(job);
  expect((await tenant.get('/runs')).items[0].variables).toMatchObject({ region: 'south', code: '007' });
});

test("deleting or replacing a colleague's draft says whose it is first, and it can be brought back", async () => {
  const { draft, join } = await createJob();
  const b = await join('b', settings);
  await saveDescription(b, 'Theirs');
  const a = await join('a', canvas);
  const buffer = Buffer.from('steps: { other: { type: logic } }');
  await a.locator('input[type=file]').setInputFiles({ name: 'other.yaml', mimeType: 'text/yaml', buffer });
  await waitForText(dialog(a), `The draft has work by ${b.member}.`);
  await clickButton(a, 'Cancel');
  await clickButton(a, 'More for this workflow');
  await clickMenuItem(a, 'Delete the draft…');
  await waitForText(dialog(a), `The draft has work by ${b.member}.`);
  await saveDescription(b, 'Newer');
  await clickButton(dialog(a), 'Delete');
  await waitForText(dialog(a), 'It has just been saved again');
  await clickButton(dialog(a), 'Delete');
  await waitForText(a, 'Live, version 1');

  await b.reload();
  await clickButton(b, 'Earlier drafts…');
  await clickButton(dialog(b), 'Bring back');
  await clickButton(b, 'Save as a draft');
  await waitForText(b, 'The draft is saved.');
  expect((await draft()).description).toBe('Newer');
});

const routed = {
  steps: {
    pause: pause(),
    route: { type: 'branch', after: ['pause'], conditions: [{ tag: 'Yes', when: true }] },
    end: pause('route.Yes'),
  },
};

test('a name that is still being typed is kept by Ctrl S, by the buttons, by a reload and by going back', async () => {
  const { tenant, draft } = await createJob(routed);
  const page = await signIn(tenant, '/jobs/flow');
  await clickLink(page, 'Canvas');
  const name = textbox(page, 'Step name');
  await selectStep(page, 'pause');
  await name.fill('first');
  await waitForText(page, 'Unsaved changes');
  await page.keyboard.press('ControlOrMeta+s');
  await waitForText(page, 'Draft saved');
  expect((await draft()).steps.route.after).toEqual(['first']);

  await name.fill('end');
  await page.keyboard.press('ControlOrMeta+s');
  await waitForText(page, 'Nothing was saved. There is already a step named "end".');
  await name.fill('second');
  await page.goBack();
  await clickLink(page, 'Canvas');
  await selectStep(page, 'second');
  await name.fill('third');
  await page.reload();
  await stepNode(page, 'third').waitFor();
  await clickButton(page, 'Save draft');
  await waitForText(page, 'Draft saved');

  await selectStep(page, 'route');
  await textbox(sidePane(page), 'Tag').fill('Always');
  await clickButton(page, 'Save draft');
  await waitForText(page, 'Draft saved');
  expect((await draft()).steps.end.after).toEqual(['route.Always']);
});

test("a deleted branch's follower cannot be deployed until the user says when it runs", async () => {
  const { tenant } = await createJob(routed);
  const page = await signIn(tenant, canvas);
  await selectStep(page, 'route');
  await page.keyboard.press('Delete');
  await clickButton(page, 'Deploy…');
  await waitForText(page.getByRole('list', { name: 'Errors' }), 'This step ran only when "route" took "Yes"');
  await selectStep(page, 'end');
  await openTab(page, 'Execution');
  await clickButton(page, 'Remove the input route takes Yes (removed)');
  await clickButton(page, 'Deploy…');
  await clickButton(page, 'Deploy');
  await waitForText(page, 'Live, version 2');
  expect((await tenant.get('/jobs/flow')).steps).toEqual({ pause: pause(), end: pause('pause') });
});

async function createPublishingJob(rowCount, options) {
  const tenant = await server.tenant();
  await tenant.upload('items', `n\n${Array.from({ length: rowCount }, (_, n) => n).join('\n')}\n`);
  const steps = [
    { type: 'filter', keep: 'n >= 0' },
    { type: 'lens', name: 'out' },
  ];
  await tenant.put('/projects/p', { base: 'items', steps });
  const job = { steps: { publish: { type: 'publish', project: 'p', lenses: [{ lens: 'out' }], ...options } } };
  await tenant.put('/jobs/flow', job);
  return { tenant, job };
}

test('a test that was cut says so on the canvas and on its page, and is repeated with all rows', async () => {
  const { tenant } = await createPublishingJob(1200);
  const page = await signIn(tenant, canvas);
  await clickButton(page, 'Test…');
  await clickButton(page, 'Run the test');
  await waitForText(page.locator('.run-summary'), 'Cut short');
  const cutRun = new URL(page.url()).searchParams.get('run');
  for (const path of [undefined, `/runs/${cutRun}`]) {
    if (path) await page.goto(path);
    await waitForText(page.locator('.notice'), 'Only the first 1,000 of 1,200 rows of "items" were read.');
    await clickButton(page, 'Test with all rows');
    await waitForText(page, '1,200 rows, not saved');
    expect(await page.getByText(/Cut short|only part of its input/).count()).toBe(0);
  }
});

test('a test, a deploy and a restore stop at changed columns, and each offers to go on', async () => {
  const { tenant, job } = await createPublishingJob(1, { failOnSchemaChange: true });
  await tenant.put('/jobs/flow/draft', { definition: { ...job, description: 'New' } });
  await tenant.upload('items', 'n,extra\n1,2\n');
  const page = await signIn(tenant, canvas);
  await clickButton(page, 'Test…');
  await clickButton(page, 'Run the test');
  await clickButton(page, 'Test with the new columns');
  await waitForText(page.locator('.run-summary'), 'Success');
  await clickButton(page, 'Deploy…');
  await clickButton(page, 'Deploy');
  await waitForText(dialog(page), 'Column "extra" (integer) was added.');
  await clickButton(page, 'Accept the new columns and deploy');
  await waitForText(page, 'Live, version 2');

  await tenant.upload('items', 'n\n1\n');
  await page.goto('/jobs/flow?tab=versions');
  await clickButton(page, 'Restore version 1');
  await clickButton(page, 'Restore');
  await waitForText(dialog(page), 'Column "extra" was removed.');
  await clickButton(page, 'Accept the new columns and deploy');
  await waitForText(page, 'v3');
});
