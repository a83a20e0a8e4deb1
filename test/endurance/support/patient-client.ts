import { setTimeout as pause } from 'node:timers/promises';

export class Refusal extends Error {}

/** A caller as the API asks for one: it repeats a request that got no answer, a 429 or a 503. */
export function patientClient(client) {
  /** Undefined if the request may or may not have been carried out. */
  async function once(method, path, body, headers) {
    const answer = await client.send(method, path, body, headers).catch(() => undefined);
    if (!answer || answer.status === 429 || answer.status === 503) return undefined;
    if (answer.status >= 300)
      throw new Refusal(`${method} ${path} gave ${answer.status}: ${JSON.stringify(answer.body)}`);
    return answer;
  }

  async function send(...request) {
    for (; ; await pause(200)) {
      const answer = await once(...request);
      if (answer) return answer.body;
    }
  }

  async function list(path) {
    const items = [];
    for (let cursor = ''; cursor !== null; ) {
      const page = await send('GET', `${path}?limit=1000${cursor && `&cursor=${encodeURIComponent(cursor)}`}`);
      items.push(...page.items);
      cursor = page.nextCursor;
    }
    return items;
  }

  return { once, send, list, get: (path) => send('GET', path) };
}
