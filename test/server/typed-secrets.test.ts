import { expect, onTestFinished, test } from 'vitest';
import { webServer } from '../support/loopback.ts';
import { settledDeliveries } from '../support/notifications.ts';
import { serverForFile } from '../support/shared-server.ts';

const server = serverForFile({ allowHosts: ['127.0.0.1'] });

/** Runs a job that fails, and gives the run, and as text all that tells of it. */
async function failure(t, job, launch?) {
  await t.put('/members/team@example.com', { role: 'viewer' });
  await t.put('/jobs/j', { ...job, notifications: [{ on: 'errors', email: 'team@example.com' }] });
  const { id, message, steps } = await t.run('j', launch);
  await settledDeliveries(t);
  const paths = [`/runs/${id}/log`, `/runs/${id}/snapshot`, `/runs/${id}/preferences`, '/alerts', '/mailbox'];
  return { message, told: JSON.stringify([message, steps, await Promise.all(paths.map((path) => t.get(path)))]) };
}

test("a call's secrets that its server repeats stay out of the cause, the log and the mail", async () => {
  const web = await webServer();
  onTestFinished(web.close);
  web.routes.set('*', (response, { query, headers }) =>
    response.writeHead(400).end(`No access for /?${query} with ${headers['x-api-key']}, ${headers.authorization}`),
  );
  const headers = { 'X-Api-Key': 'hunter-one', Authorization: 'Basic hunter-two' };
  const call = { type: 'call', url: `${web.url}/?token=hunter-three`, headers };
  const { message, told } = await failure(await server.tenant(), { steps: { call } });
  expect(message).toContain('No access for /?token=******** with ********, Basic ********');
  expect(told).not.toContain('hunter');
});

test('secret params and variables that a script logs or throws are masked, and others are not', async () => {
  const t = await server.tenant();
  await t.put('/environments/live', { preferences: { params: { password: 'a "hunter" one', region: 'northern' } } });
  const code = `export default ({ params, variables, log }) => {
    log.info(params);
    throw new Error([params.password, params.apiKey, variables.token, params.region].join(' '));
  }`;
  const script = { type: 'script', code, preferences: { params: { apiKey: 'hunter-two' } } };
  const job = { environment: 'live', variables: { token: '' }, steps: { script } };
  const { message, told } = await failure(t, job, { variables: { token: 'hunter-three' } });
  expect(message).toContain('Error: ******** ******** ******** northern');
  expect(told).not.toContain('hunter');
});
