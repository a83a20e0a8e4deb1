import { afterAll, afterEach, beforeAll, test } from 'vitest';
import { invitationToken } from '../support/cookie-client.ts';
import { startOpenIdProvider } from '../support/openid-provider.ts';
import { signedInAs, waitForWorkspace } from './people.ts';
import { clickButton, clickLink, portalForFile, waitForText } from './portal.ts';

const provider = await startOpenIdProvider();
const { server, open } = portalForFile(provider.serverOptions);
beforeAll(() => provider.register(server.url));
afterEach(() => provider.reopen());
afterAll(provider.close);

const openPortal = (path, expectedStatuses = []) => open(path, { otherSite: provider.url, expectedStatuses });
const start = (page) => clickButton(page, 'Continue with single sign-on');

/** Fills in the provider's own form, up to its request for consent. */
async function logIn(page, login) {
  await start(page);
  await page.getByPlaceholder('Enter any login').fill(login);
  await page.getByPlaceholder('and password').fill('any');
  await clickButton(page, 'Sign-in');
  await page.getByRole('button', { name: 'Continue', exact: true }).waitFor();
}

async function signInAs(page, login) {
  await logIn(page, login);
  await clickButton(page, 'Continue');
}

async function tenantWith(login) {
  const tenant = await server.tenant({ name: 'Mill' });
  await tenant.put(`/members/${login}@example.com`, { role: 'viewer' });
  return tenant;
}

test('a member signs in through the provider, and arrives at the page of the link that they followed', async () => {
  const tenant = await tenantWith('analyst');
  const page = await openPortal(`/settings?tab=members&workspace=${tenant.id}`);
  await signInAs(page, 'analyst');
  await waitForText(page.getByRole('table', { name: 'Members' }), 'You');
});

test('an invitation is accepted through the provider, with no password', async () => {
  const token = await invitationToken(await server.tenant({ name: 'Mill' }), 'guest@example.com');
  const page = await openPortal(`/invitation#token=${token}`);
  await signInAs(page, 'guest');
  await waitForWorkspace(page, 'Mill');
});

test('denied consent is explained, and a second attempt works', async () => {
  await tenantWith('hesitant');
  const page = await openPortal('/');
  await logIn(page, 'hesitant');
  await clickLink(page, '[ Cancel ]');
  await waitForText(page, 'You cancelled the sign-in');
  await start(page);
  await clickButton(page, 'Continue');
  await clickButton(page, 'Mill');
  await waitForWorkspace(page, 'Mill');
});

test.each([
  ['stranger', () => {}, 'Ask an admin of your workspace to invite you.'],
  ['unverified', () => tenantWith('unverified'), 'The provider has not verified your address.'],
  [
    'claimed',
    async () => signedInAs(await server.tenant(), 'claimed@example.com', 'viewer'),
    'Reset your password once',
  ],
])('%s@example.com is told why the provider cannot sign them in', async (login, prepare, explanation) => {
  await prepare();
  const page = await openPortal('/');
  await signInAs(page, login);
  await waitForText(page, explanation);
});

test('a provider that is down, before the sign-in or at its end, is reported, and works when it is back', async () => {
  await tenantWith('patient');
  const page = await openPortal('/', [502]);
  provider.close();
  await start(page);
  await waitForText(page, 'The sign-in provider is not responding.');

  await provider.reopen();
  await logIn(page, 'patient');
  // The browser is held after it has given consent, and the provider goes down before Millrace hears of that.
  await page.route(
    `${provider.url}/interaction/*`,
    async (route) => {
      const consent = await route.fetch({ maxRedirects: 0 });
      const redirect = await page.request.get(consent.headers().location, { maxRedirects: 0 });
      provider.close();
      await route.fulfill({ response: redirect });
    },
    { times: 1 },
  );
  await clickButton(page, 'Continue');
  await waitForText(page, 'The provider did not complete the sign-in.');

  await provider.reopen();
  await start(page);
  await clickButton(page, 'Mill');
  await waitForWorkspace(page, 'Mill');
});
