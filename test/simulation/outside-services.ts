import { qlikCloud } from '../support/qlik-cloud.ts';
import { bodyOf } from './platform/network.ts';

const workMs = 4000;

/** What calls, reloads and webhooks reach. `onCallback` gets the URL of each start that asks for one. */
export function outsideServices({ timeline, ask }, onCallback) {
  const qlik = qlikCloud({ now: () => timeline.now, lengthOf: () => workMs });
  /** When the work with each idempotency key began. */
  const started = new Map();
  const notices = [];

  function serve(url, { method, headers, body }) {
    if (url.pathname === '/notices') {
      notices.push({ id: headers.get('webhook-id'), body });
      return {};
    }
    if (method === 'GET') return { isDone: timeline.now >= started.get(url.searchParams.get('key')) + workMs };
    const key = headers.get('idempotency-key');
    if (!started.has(key)) {
      started.set(key, timeline.now);
      if (headers.has('millrace-callback')) onCallback(headers.get('millrace-callback'), workMs);
    }
    return { key };
  }

  async function answer(url, { method = 'GET', headers, body }) {
    const isQlik = url.hostname.endsWith('qlikcloud.com');
    const response = isQlik && (await qlik.handle(new Request(url, { method, headers, body })));
    const text = response ? await response.text() : JSON.stringify(serve(url, { method, headers, body }));
    const status = response ? response.status : 200;
    const type = new Headers({ 'content-type': 'application/json' });
    return { status, ok: status < 300, headers: type, body: bodyOf(Buffer.from(text)) };
  }

  return { qlik, started, notices, fetch: (url, init) => ask('HTTP', () => answer(url, init)) };
}
