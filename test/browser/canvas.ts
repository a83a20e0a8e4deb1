import { vi } from 'vitest';
import YAML from 'yaml';
import { press } from './portal.ts';

export const stepOn = (page, id) => page.locator(`.react-flow__node[data-id="${id}"]`);
export const paneOf = (page) => page.getByRole('complementary', { name: 'Properties and steps to add' });
export const openTab = (page, name) => paneOf(page).getByRole('tab', { name }).click();
export const switchTo = (page, name) => page.getByRole('radio', { name, exact: true }).check();
export const pick = (page, id) => stepOn(page, id).locator('.step-head').click();
export const box = (scope, name) => scope.getByRole('textbox', { name, exact: true });

/** Waits until it has stopped moving. */
export async function middleOf(locator) {
  await locator.hover({ trial: true });
  const { x, y, width, height } = await locator.boundingBox();
  return { x: x + width / 2, y: y + height / 2 };
}

export async function drag(page, from, to) {
  await page.mouse.move(from.x, from.y);
  await page.mouse.down();
  await page.mouse.move(from.x + 6, from.y + 6);
  await page.mouse.move(to.x, to.y, { steps: 4 });
  await page.mouse.up();
}

export const portOf = (page, id, output) => stepOn(page, id).locator(`.port[data-handleid="${output}"]`);

export const wire = async (page, from, output, to) =>
  drag(page, await middleOf(portOf(page, from, output)), await middleOf(stepOn(page, to).locator('.step-head')));

export const kindButton = (page, kind) =>
  paneOf(page).locator('.kind', { has: page.getByTitle(kind, { exact: true }) });
export const add = (page, kind) => kindButton(page, kind).click();

/** Presses the plus beside an output, such as "after load", and then a type of step. */
export async function addAt(page, id, occasion, kind) {
  const plus = page.getByRole('button', { name: `Add a step ${occasion} ${id.split('/').at(-1)}`, exact: true });
  // The plus shows only under the pointer, and a zoom that is about to begin carries the step away from it.
  const reach = async () => {
    await stepOn(page, id).locator('.step-head').hover();
    await plus.hover({ timeout: 2000 });
  };
  await vi.waitFor(reach, { timeout: 30_000 });
  await plus.click();
  await add(page, kind);
}

export async function rename(page, name) {
  await box(page, 'Step name').fill(name);
  await page.keyboard.press('Enter');
}

export async function paste(page, text) {
  await page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
  await page.evaluate((text) => navigator.clipboard.writeText(text), text);
  await page.keyboard.press('ControlOrMeta+v');
}

export async function exported(page) {
  const saved = page.waitForEvent('download');
  await press(page, 'More for this workflow');
  await page.getByRole('menuitem', { name: 'Export as YAML' }).click();
  return YAML.parse(Buffer.concat(await (await (await saved).createReadStream()).toArray()).toString());
}

/** How each step that the run has lit up went. */
export const statesOn = (page) =>
  page
    .locator('.step[data-state]')
    .evaluateAll((steps) =>
      Object.fromEntries(steps.map((step) => [step.parentElement.dataset.id, step.dataset.state])),
    );
