// Steps that people take to get into a workspace and out of it.

import { inviteAndSignIn, password } from '../support/cookie-client.ts';
import { clickButton, clickMenuItem, field } from './portal.ts';

/** Makes a member who has joined, and returns the options for `open` with which they are signed in to the tenant. */
export async function signedInAs(tenant, email, role) {
  const person = await inviteAndSignIn(tenant, email, { role });
  const [, name, value] = /^([^=]+)=([^;]*)/.exec(person.cookie());
  const localStorage = [{ name: 'millrace.session', value: JSON.stringify({ tenant: tenant.id }) }];
  return {
    storageState: { cookies: [{ name, value, url: tenant.url }], origins: [{ origin: tenant.url, localStorage }] },
  };
}

export const waitForWorkspace = (page, name) => page.locator('button.workspace', { hasText: name }).waitFor();

export async function enterPassword(page, email, text = password) {
  await field(page, 'Email').fill(email);
  await field(page, 'Password').fill(text);
  await clickButton(page, 'Sign in');
}

export async function join(page) {
  await field(page, 'New password').fill(password);
  await clickButton(page, 'Join');
}

export async function signOut(page) {
  await page.locator('button.workspace').click();
  await clickMenuItem(page, 'Sign out');
}

/** Sends the dialog of the Members tab. */
export async function inviteMember(page, email) {
  await clickButton(page, 'Invite');
  await field(page, 'Email').fill(email);
  await clickButton(page.getByRole('dialog'), 'Invite');
}

export async function chooseForMember(page, email, item) {
  await clickButton(page, `More for ${email}`);
  await clickMenuItem(page, item);
}

export const rowWith = (page, text) => page.getByRole('row').filter({ hasText: text });
