import { clickButton, clickMenuItem } from '../portal.ts';
import { installFormDriver } from './form-driver.ts';
import { samples as commonSamples, shared } from './shared-fields.ts';

/** What a test creates is named with this prefix, so that it does not count as a new choice in a list of names. */
const madePrefix = 'made_';
let lastId = 0;

const drive = (page, method, ...args) => page.evaluate(([method, args]) => formDriver[method](...args), [method, args]);

/** Goes to a page of the portal without loading the portal again, which takes far longer. */
export async function goTo(page, path) {
  const push = (path) => page.evaluate((path) => history.pushState({}, '', path), path);
  await page.getByRole('heading', { level: 1 }).waitFor();
  await push('/nowhere');
  await page.getByRole('heading', { level: 1, name: 'Not found' }).waitFor();
  await push(path);
}

/** Returns a form's `open`: it goes to the page and presses the button, and then the item of its menu if one is named. */
export const via = (path, button, item) =>
  async function open(page) {
    await goTo(page, path);
    await clickButton(page, button);
    if (item) await clickMenuItem(page, item);
  };

const pressSubmit = (page, root) =>
  page.evaluate((root) => {
    const part = document.querySelector(root);
    [...(part.closest('form') ?? part).querySelectorAll('[type=submit]')].at(-1)?.click();
  }, root);

/** The faults that the server reports in a response, also in one with a good status, such as that of a saved draft. */
function serverFaults({ status, answer }) {
  const { detail, flaws = [], state, message } = answer.startsWith('{') ? JSON.parse(answer) : {};
  if (status >= 300) return [`${status} ${detail}`];
  return [...flaws.map((flaw) => flaw.message), ...(state === 'error' ? [message] : [])];
}

/** Opens the form, makes the choices and submits. Returns the choices then on offer, the requests and the errors. */
async function submitWith(page, tenant, form, chosen) {
  const { root = 'dialog[open]', submit = pressSubmit } = form;
  const needs = [...shared.needs, ...(form.needs ?? [])];
  const name = `${madePrefix}${++lastId}`;
  const samples = { ...commonSamples(name), ...form.samples?.(name, chosen) };
  await form.open(page, { tenant, name, chosen });
  await page.locator(root).waitFor();
  await drive(page, 'outcome', root);
  const withNeeds = (choice) => [choice, ...needs.flatMap(([pattern, ...more]) => (pattern.test(choice) ? more : []))];
  await drive(
    page,
    'choose',
    root,
    chosen.flatMap(withNeeds),
    samples,
    needs.flatMap(([, ...more]) => more),
  );
  for (;;) {
    await drive(page, 'fillBlanks', root, samples);
    const offered = await drive(page, 'list', root);
    await submit(page, root);
    const { writes, errors } = await drive(page, 'outcome', root);
    errors.push(...writes.slice(-1).flatMap(serverFaults));
    if (errors.length > 0 && (await page.locator(root).count()) > 0 && (await drive(page, 'fillBlanks', root, samples)))
      continue;
    if (errors.length > 0) await page.reload();
    else if ((await page.locator('dialog[open]').count()) > 0) await page.keyboard.press('Escape');
    await form.cleanUp?.(tenant, name);
    return {
      offered,
      errors: [...new Set(errors)],
      sent: writes.map(({ request }) => request.replaceAll(name, 'NAME').replace(/upload=[^&]+/, '')).join(),
    };
  }
}

const matches = (patterns, text) => patterns.some((pattern) => pattern.test(text));

/**
 * Submits a form once as it opens, and once for each choice that it offers, including those that another choice reveals.
 * Returns how many submissions it made, and a line for each choice that failed or that did not change the request.
 *
 * A form's rules match a choice together with those that revealed it, as in `Repeat = Weekly › On: Mon = off`.
 * - `needs`: further choices, without which a choice is incomplete.
 * - `refused`: a choice that cannot be right, and the message that must say so.
 * - `sendsTheSame`: a choice that changes only what the form shows.
 * - `notFollowed`, `elsewhere` and `only`: leave out what another form in the list covers.
 */
export async function submitEveryChoice(page, tenant, form) {
  const [refused, sendsTheSame, notFollowed, elsewhere] = ['refused', 'sendsTheSame', 'notFollowed', 'elsewhere'].map(
    (rule) => [...shared[rule], ...(form[rule] ?? [])],
  );
  const { only = /./ } = form;
  await page.addInitScript(installFormDriver);
  page.on('dialog', (dialog) => dialog.accept());
  await page.reload();
  const problems = [];
  // A page that edits something has nothing to save until a choice is made, but a dialog always sends something.
  const queue = [{ chosen: [], known: new Set(), before: form.root ? undefined : '' }];
  for (const { chosen, known, before } of queue) {
    const { offered, errors, sent } = await submitWith(page, tenant, form, chosen).catch((error) => {
      throw new Error(`With ${chosen.join(', ') || 'no choice'}`, { cause: error });
    });
    const path = chosen.join(' › ');
    const [, reason] = refused.find(([pattern]) => pattern.test(path)) ?? [];
    if (reason ? !matches([reason], errors.join(' ')) : errors.length > 0)
      problems.push(`${path}: ${errors.join(' | ') || 'It was not refused.'}`);
    else if (!reason && sent === before && !matches(sendsTheSame, path)) problems.push(`${path}: It changes nothing.`);
    if (matches(notFollowed, path)) continue;
    const next = new Set([...known, ...offered.map(({ name }) => name)]);
    const fresh = offered.filter(({ name, isMade }) => !isMade && !known.has(name) && !name.includes(madePrefix));
    for (const name of new Set(fresh.map(({ name }) => name)))
      if (!matches(elsewhere, name) && only.test(chosen[0] ?? name))
        queue.push({ chosen: [...chosen, name], known: next, before: sent });
  }
  return { submissions: queue.length, problems };
}
