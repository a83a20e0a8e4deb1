import { expect, test } from 'vitest';
import { clientWithRole } from '../support/access.ts';
import { selectStep, sidePane, stepNode } from './canvas.ts';
import { a11yViolations, clickButton, clickMenuItem, field, portalForFile, tableCells, waitForText } from './portal.ts';
import { stepForm, waitForAutosave } from './project-editor.ts';

const { server, signIn } = portalForFile();

const computing = (expression) => ({ base: 'items', steps: [{ type: 'compute', column: 'n', expression }] });
const waiting = (delay) => ({ steps: { pause: { type: 'wait', delay } } });

/** Returns the authors that the open dialog lists, newest draft first. */
async function listedAuthors(page) {
  const table = page.getByRole('table', { name: 'Earlier drafts' });
  await table.waitFor();
  return (await tableCells(table)).map(([author]) => author);
}

test("a project's draft that a colleague replaced is listed with its author, and is brought back", async () => {
  const tenant = await server.tenant();
  await tenant.upload('items', 'n\n1\n');
  await tenant.put('/projects/p', computing('n * 10'));
  const [ada, bo] = [await clientWithRole(tenant, 'editor'), await clientWithRole(tenant, 'editor')];
  const [adasPage, bosPage] = [await signIn(ada, '/projects/p?step=1'), await signIn(bo, '/projects/p?step=1')];
  const formula = (page) => field(stepForm(page), 'Formula');
  const draft = async () => (await tenant.get('/projects/p/draft')).definition;
  await formula(bosPage).waitFor();
  await formula(adasPage).fill('n * 2');
  await waitForAutosave(adasPage);
  await formula(bosPage).fill('n * 3');
  await clickButton(bosPage, 'Keep mine');
  await expect.poll(draft).toEqual(computing('n * 3'));

  await adasPage.reload();
  await waitForText(adasPage, 'n * 3');
  await clickButton(adasPage, 'More for p');
  await clickMenuItem(adasPage, 'Earlier drafts…');
  expect(await listedAuthors(adasPage)).toEqual([ada.name]);
  expect(await a11yViolations(adasPage)).toEqual([]);
  await clickButton(adasPage, 'Bring back');
  await clickButton(adasPage, 'Replace it');
  await expect.poll(draft).toEqual(computing('n * 2'));
  expect((await tenant.get('/earlier-drafts/project/p')).items).toMatchObject([
    { savedBy: bo.name },
    { savedBy: ada.name },
  ]);
});

test("a job's draft is brought back in the settings form and on the canvas, and each keeps the one it replaces", async () => {
  const tenant = await server.tenant();
  await tenant.put('/jobs/rest', waiting('1s'));
  await tenant.put('/jobs/rest/draft', { definition: waiting('2s') });
  const draft = async () => (await tenant.get('/jobs/rest/draft')).definition;
  const page = await signIn(tenant, '/jobs/rest?tab=settings');
  await clickButton(page, 'Delete the draft');
  await clickButton(page.getByRole('dialog'), 'Delete');
  await page.getByText('This is a draft').waitFor({ state: 'detached' });
  await clickButton(page, 'Earlier drafts…');
  await clickButton(page, 'Bring back');
  await waitForText(page, 'You have unsaved changes');
  await clickButton(page, 'Save as a draft');
  await waitForText(page, 'The draft is saved.');
  expect(await draft()).toEqual(waiting('2s'));

  await page.goto('/workflows/rest');
  await selectStep(page, 'pause');
  await field(sidePane(page), 'Delay').fill('3s');
  await clickButton(page, 'Save draft');
  await waitForText(page, 'Draft saved');
  await clickButton(page, 'More for this workflow');
  await clickMenuItem(page, 'Earlier drafts…');
  await clickButton(page, 'Bring back');
  await waitForText(stepNode(page, 'pause'), '2s');
  await clickButton(page, 'Save draft');
  await expect.poll(draft).toEqual(waiting('2s'));
  expect((await tenant.get('/earlier-drafts/job/rest')).items).toHaveLength(2);
});

test('unsaved edits that release 0.1 left in the browser are opened', async () => {
  const tenant = await server.tenant();
  await tenant.upload('items', 'n\n1\n');
  await tenant.put('/projects/p', computing('n * 10'));
  await tenant.put('/jobs/rest', waiting('1s'));
  const page = await signIn(tenant, '/projects');
  await waitForText(page, 'New project');
  const backups = {
    [`project.${tenant.id}.p`]: { etag: '"v1"', definition: computing('n * 2') },
    [`${tenant.id}.workflow.rest`]: { job: waiting('2s'), base: waiting('1s') },
  };
  await page.evaluate((all) => {
    for (const key in all) localStorage.setItem(`millrace.unsaved.${key}`, JSON.stringify(all[key]));
  }, backups);
  await page.goto('/projects/p');
  await waitForAutosave(page);
  expect((await tenant.get('/projects/p/draft')).definition).toEqual(computing('n * 2'));
  await page.goto('/workflows/rest');
  await clickButton(page, 'Save draft');
  await waitForText(page, 'Draft saved');
  expect((await tenant.get('/jobs/rest/draft')).definition).toEqual(waiting('2s'));
});
