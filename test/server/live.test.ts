import { once } from 'node:events';
import { fetch } from 'miniflare';
import { expect, test } from 'vitest';
import { until } from '../support/api-client.ts';
import { serverForFile } from '../support/shared-server.ts';

const server = serverForFile();

const connect = (ticket) =>
  fetch(`${server.url}/api/v1/live`, {
    headers: { upgrade: 'websocket', 'sec-websocket-protocol': `millrace, ${ticket}` },
  });

async function watch(tenant) {
  const { webSocket } = await connect((await tenant.post('/live/tickets')).ticket);
  const heard = [];
  webSocket.accept();
  webSocket.addEventListener('message', ({ data }) => data !== 'pong' && heard.push(JSON.parse(data)));
  return { webSocket, hears: (kind, name) => until(() => heard.some((news) => news[kind].includes(name))), heard };
}

test('a live socket names the runs, jobs and datasets that change, in its own tenant only', async () => {
  const [ours, theirs] = [await server.tenant(), await server.tenant()];
  const [watcher, neighbour] = [await watch(ours), await watch(theirs)];
  await ours.put('/jobs/pause', { steps: { pause: { type: 'wait', delay: '1ms' } } });
  await watcher.hears('jobs', 'pause');
  await watcher.hears('runs', (await ours.run('pause')).id);
  await ours.upload('orders', 'id\n1\n');
  await watcher.hears('datasets', 'orders');

  neighbour.webSocket.send('ping');
  await once(neighbour.webSocket, 'message');
  expect(neighbour.heard).toEqual([]);
  for (const { webSocket } of [watcher, neighbour]) webSocket.close();
});

test('a ticket needs a key, works once, and only for its tenant', async () => {
  const [ours, theirs] = [await server.tenant(), await server.tenant()];
  expect((await fetch(`${server.url}/api/v1/live/tickets`, { method: 'POST' })).status).toBe(401);
  const { ticket } = await ours.post('/live/tickets');
  expect((await connect(ticket.replace(ours.id, theirs.id))).status).toBe(401);
  const { status, webSocket } = await connect(ticket);
  expect(status).toBe(101);
  expect((await connect(ticket)).status).toBe(401);
  webSocket.accept();
  webSocket.close();
});
