import { Webhook } from 'standardwebhooks';
import { expect, onTestFinished, test } from 'vitest';
import { until } from '../support/api-client.ts';
import { webServer } from '../support/loopback.ts';
import { failingJob } from '../support/notifications.ts';
import { rowWith } from './people.ts';
import { clickButton, clickLink, field, portalForFile, waitForText } from './portal.ts';

const { server, signIn } = portalForFile({ allowHosts: ['127.0.0.1'] });

/** Fills in a webhook connection. Its receiver rejects a wrong signature, and otherwise answers with its `status`. */
async function newWebhook() {
  const web = await webServer();
  onTestFinished(web.close);
  const tenant = await server.tenant();
  const page = await signIn(tenant, '/connections', { expectedStatuses: [422, 502] });
  await clickButton(page, 'New connection');
  await field(page, 'Name').fill('hook');
  await field(page, 'Type').selectOption('Signed webhook');
  await field(page, 'Webhook URL').fill(`${web.url}/in`);
  const verifier = new Webhook(await field(page, 'Signing secret').inputValue());
  const receiver = { ...web, status: 204, accepted: [] };
  web.routes.set('/in', (response, { body, headers }) => {
    try {
      const event = verifier.verify(body, headers);
      if (receiver.status < 300) receiver.accepted.push(event);
      response.writeHead(receiver.status).end();
    } catch {
      response.writeHead(401).end('Wrong signature');
    }
  });
  return { tenant, page, receiver };
}

async function saveAndFailJob(tenant, page) {
  await clickButton(page, 'Create');
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  await tenant.put('/jobs/nightly', failingJob('absent.csv', [{ on: 'errors', connection: 'hook' }]));
  await page.goto('/jobs/nightly');
  await clickButton(page, 'Add to Queue');
  await waitForText(page, 'View run');
  await clickLink(page, 'Alerts');
}

test('a test message is signed with the secret on screen, and each way of failing is shown', async () => {
  const { page, receiver } = await newWebhook();
  async function expectOutcome(text) {
    await clickButton(page.getByRole('dialog'), 'Test');
    await waitForText(page.getByRole('dialog'), text);
  }
  await expectOutcome('A test message was sent.');
  expect(receiver.accepted).toMatchObject([{ type: 'connection.tested' }]);
  receiver.status = 500;
  await expectOutcome('500');
  await field(page, 'Signing secret').fill(`whsec_${Buffer.alloc(32).toString('base64')}`);
  await expectOutcome('Wrong signature');
  receiver.close();
  await expectOutcome('could not be reached');
});

test("a job's failure arrives signed, with a link that opens the run", async () => {
  const { tenant, page, receiver } = await newWebhook();
  await saveAndFailJob(tenant, page);
  await clickLink(page, 'Deliveries');
  await waitForText(rowWith(page, 'nightly failed'), 'Delivered');
  expect(receiver.accepted).toMatchObject([{ type: 'job.failed', data: { job: 'nightly' } }]);
  await page.goto(receiver.accepted[0].data.url);
  await waitForText(page, 'absent.csv');
});

test.each([
  ['answers 500', (receiver) => Object.assign(receiver, { status: 500 }), '500'],
  ['refuses the connection', (receiver) => receiver.close(), 'could not be reached'],
])('a receiver that %s is shown as failing, until the message is sent again', async (_, breakReceiver, cause) => {
  const { tenant, page, receiver } = await newWebhook();
  breakReceiver(receiver);
  await saveAndFailJob(tenant, page);
  await waitForText(page, 'The latest message to hook has not arrived.');
  await clickLink(page, 'See why');
  const row = rowWith(page, 'nightly failed');
  // The fourth attempt is a minute after the third, so it is the button that sends the message.
  await until(async () => (await tenant.get('/deliveries')).items[0].attempts.length >= 3);
  for (const text of ['Failing', cause, /Tried \d times\. Next try: /]) await waitForText(row, text);
  receiver.status = 204;
  await receiver.reopen();
  await clickButton(page, 'Send it again');
  await waitForText(row, 'Delivered');
  expect(receiver.accepted).toHaveLength(1);
});
