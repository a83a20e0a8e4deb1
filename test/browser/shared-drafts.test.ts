import { expect, test } from 'vitest';
import { password } from '../support/cookie-client.ts';
import { selectStep, sidePane, stepNode } from './canvas.ts';
import { a11yViolations, clickButton, clickLink, clickMenuItem, field, portalForFile, waitForText } from './portal.ts';
import { addStep, stepLabels, stepRow, waitForAutosave } from './project-editor.ts';

const { server, open } = portalForFile();

const lens = { type: 'lens', name: 'out' };
const path = '/projects/p';
let workspaceCount = 0;

/** A project over 325 rows, and two editors who are signed in, each in a browser of their own. */
async function createWorkspace(options = {}) {
  const tenant = await server.tenant();
  await tenant.upload('items', `n\n${Array.from({ length: 325 }, (_, n) => n).join('\n')}\n`);
  await tenant.put(path, { base: 'items', steps: [lens] });
  async function join(name) {
    await tenant.put(`/members/${name}`, { role: 'editor' });
    const page = await open((await tenant.post(`/members/${name}/invitation`)).link, {
      expectedStatuses: [401],
      ...options,
    });
    await field(page, 'New password').fill(password);
    await clickButton(page, 'Join');
    await page.getByRole('link', { name: 'Projects' }).waitFor();
    return Object.assign(page, { member: name });
  }
  const suffix = `${++workspaceCount}@example.com`;
  return { tenant, a: await join(`a${suffix}`), b: await join(`b${suffix}`) };
}

async function openProject(page) {
  await page.goto(path);
  await stepRow(page, 0).waitFor();
}

async function addAndKeep(page, label) {
  await addStep(page, label);
  await waitForAutosave(page);
}

async function publish(page) {
  await clickButton(page.getByRole('dialog'), 'Publish');
  await page.getByRole('link', { name: 'View AnswerSet' }).first().waitFor();
}

const draftTypes = async (tenant) => (await tenant.get(`${path}/draft`)).definition.steps.map(({ type }) => type);
const dialog = (page) => page.getByRole('dialog');

const replacements = {
  async 'Keep mine'(b, whose) {
    await addStep(b, 'Sample');
    await waitForText(b, whose);
    await clickButton(b, 'Keep mine');
  },
  async 'Discard changes'(b, whose) {
    await b.reload();
    await clickButton(b, 'More for p');
    await clickMenuItem(b, 'Discard changes');
    await waitForText(dialog(b), whose);
    await clickButton(dialog(b), 'Discard');
  },
  async 'Restore into the draft'(b, whose) {
    await b.goto(`${path}?version=1`);
    await clickButton(b, 'Restore into the draft');
    await waitForText(dialog(b), whose);
    await clickButton(dialog(b), 'Replace the draft');
  },
};

test.each(Object.keys(replacements))(
  '%s first names whose draft it replaces, and that member is told and brings it back',
  async (action) => {
    const { tenant, a, b } = await createWorkspace();
    await Promise.all([a, b].map(openProject));
    await addAndKeep(a, 'Number the rows');
    await replacements[action](b, `The draft has work by ${a.member}.`);
    await expect.poll(() => draftTypes(tenant)).not.toContain('row-number');

    await a.goto('/projects');
    await waitForText(a, `${b.member} replaced or discarded your draft of p`);
    await clickLink(a, 'p');
    await a.getByRole('button', { name: 'Bring mine back' }).waitFor();
    expect(await a11yViolations(a)).toEqual([]);
    await clickButton(a, 'Bring mine back');
    if (action === 'Keep mine') await clickButton(dialog(a), 'Replace it');
    await expect.poll(() => draftTypes(tenant)).toEqual(['row-number', 'lens']);
    await a.getByText('replaced or discarded your draft').waitFor({ state: 'detached' });
  },
);

test('Undo after Take theirs replaces their draft, so they are told, and can dismiss that', async () => {
  const { tenant, a, b } = await createWorkspace();
  await Promise.all([a, b].map(openProject));
  await addAndKeep(a, 'Number the rows');
  await addStep(b, 'Sample');
  await clickButton(b, 'Take theirs');
  await clickButton(b, 'Undo');
  await expect.poll(() => draftTypes(tenant)).toEqual(['sample', 'lens']);
  await a.reload();
  await clickButton(a, 'Dismiss');
  await a.getByText('replaced or discarded your draft').waitFor({ state: 'detached' });
  expect((await tenant.get('/earlier-drafts/project/p')).items).toMatchObject([{ authors: [a.member] }]);
});

test("a member whose job's draft was replaced is told on the canvas, and brings it back", async () => {
  const { tenant, a, b } = await createWorkspace();
  await tenant.put('/jobs/rest', { steps: { pause: { type: 'wait', delay: '1s' } } });
  for (const [page, delay] of [
    [b, '3s'],
    [a, '2s'],
  ]) {
    await page.goto('/workflows/rest');
    await selectStep(page, 'pause');
    await field(sidePane(page), 'Delay').fill(delay);
  }
  await clickButton(a, 'Save draft');
  await waitForText(a, 'Draft saved');
  await clickButton(b, 'Save draft');
  await waitForText(dialog(b), `${a.member} has changed this job`);
  await clickButton(b, 'Keep only mine');
  await clickButton(b, 'Save draft');
  await waitForText(b, 'Draft saved');

  await waitForText(a, `${b.member} replaced or discarded your draft`);
  await waitForText(stepNode(a, 'pause'), '3s');
  await clickButton(a, 'Bring mine back');
  await waitForText(dialog(a), `The draft has work by ${b.member}.`);
  await clickButton(dialog(a), 'Replace it');
  await waitForText(stepNode(a, 'pause'), '2s');
});

test("Publish now publishes the saved version on screen, and leaves a colleague's unseen step in the draft", async () => {
  const { tenant, a, b } = await createWorkspace();
  await Promise.all([a, b].map(openProject));
  await addAndKeep(b, 'Sample');
  // The click that returns to a window also makes it read the draft.
  await a.evaluate(() => dispatchEvent(new Event('focus')));
  await waitForText(a, `${b.member} has changed this project`);
  expect(await stepLabels(a)).toEqual(['1 Lens out']);
  await clickButton(a, 'Publish now');
  await publish(a);
  expect((await tenant.get('/datasets/out')).rowCount).toBe(325);
  expect((await tenant.get(path)).steps).toEqual([lens]);
  await openProject(a);
  await waitForText(a, `The draft has work by ${b.member}. Saving or publishing includes it.`);
  expect(await stepLabels(a)).toEqual(['1 Sample first 100 rows', '2 Lens out']);
});

test.each(['Save', 'Publish now'])(
  "%s of an untouched draft never takes in a colleague's unseen step",
  async (button) => {
    const { tenant, a, b } = await createWorkspace();
    await openProject(a);
    await addAndKeep(a, 'Number the rows');
    await Promise.all([a, b].map(openProject));
    await addStep(b, 'Sample');
    await expect.poll(() => draftTypes(tenant)).toContain('sample');
    await clickButton(a, button);
    await waitForText(a, 'First choose whose changes to keep');
    expect((await tenant.get(path)).steps).toEqual([lens]);
    expect(await stepLabels(a)).toEqual(['1 Number the rows row', '2 Lens out']);
    await clickButton(a, 'Keep mine');
    await clickButton(a, button);
    await expect
      .poll(async () => (await tenant.get(path)).steps)
      .toEqual([{ type: 'row-number', column: 'row' }, lens]);
  },
);

test('a step that a colleague saves while the Publish dialog is open is not published', async () => {
  const { tenant, a, b } = await createWorkspace();
  await Promise.all([a, b].map(openProject));
  await clickButton(a, 'Publish now');
  await dialog(a).waitFor();
  await addStep(b, 'Sample');
  await clickButton(b, 'Save');
  await waitForText(b, 'Saved as version 2.');
  await a.evaluate(() => dispatchEvent(new Event('focus')));
  await waitForText(a, 'has saved version 2');
  await publish(a);
  expect((await tenant.get('/datasets/out')).rowCount).toBe(325);
});

test('a member whose draft is discarded is told on the open page, and brings it back from there', async () => {
  const { tenant, a, b } = await createWorkspace();
  await openProject(a);
  await addAndKeep(a, 'Number the rows');
  await openProject(b);
  await replacements['Discard changes'](b, `The draft has work by ${a.member}.`);
  await waitForText(a, `${b.member} replaced or discarded your draft`);
  await waitForText(a, 'The draft has been discarded');
  expect(await a.getByText('Draft saved').count()).toBe(0);
  await clickButton(a, 'Bring mine back');
  await expect.poll(() => draftTypes(tenant)).toEqual(['row-number', 'lens']);
  await waitForAutosave(a);
  await a.getByText('replaced or discarded your draft').waitFor({ state: 'detached' });
});

test.each([
  ['Combine both', ['row-number', 'sample', 'lens']],
  ['Keep mine', ['sample', 'lens']],
])('a conflict with a saved version says who saved it and what %s does', async (choice, types) => {
  const { tenant, a, b } = await createWorkspace();
  await Promise.all([a, b].map(openProject));
  await addStep(a, 'Number the rows');
  await clickButton(a, 'Save');
  await waitForText(a, 'Saved as version 2.');
  await addStep(b, 'Sample');
  await waitForText(b, `${a.member} has saved version 2 of this project`);
  await b.reload();
  await waitForText(b, 'Keep mine undoes the changes of version 2 when you save. That version stays under Versions.');
  await clickButton(b, choice);
  await clickButton(b, 'Save');
  await waitForText(b, 'Saved as version 3.');
  expect((await tenant.get(path)).steps.map(({ type }) => type)).toEqual(types);
  await b.goto(`${path}?tab=versions`);
  for (const { member } of [a, b]) await waitForText(b, `Saved by ${member}`);
});

test('a Save whose response is lost is reported as saved, and a failed one only until the next try', async () => {
  const { a, b } = await createWorkspace({ expectedStatuses: [401, Number.NaN] });
  const unreachable = a.getByText('cannot be reached');
  await openProject(a);
  await addAndKeep(a, 'Number the rows');
  await a.route('**/draft/save', (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await clickButton(a, 'Save');
  await waitForText(a, 'Saved as version 2.');
  expect(await unreachable.count()).toBe(0);

  await addAndKeep(a, 'Sample');
  await a.route('**/draft/save', (route) => route.abort(), { times: 1 });
  await clickButton(a, 'Save');
  await unreachable.waitFor();
  await clickButton(a, 'Publish now');
  await dialog(a).waitFor();
  expect(await unreachable.count()).toBe(0);
  await openProject(b);
  await waitForText(b, 'Version 3');
});
