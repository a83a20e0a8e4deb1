import { Fault } from '../core/fault.ts';
import type { RunView } from '../core/runs/run.ts';

export const pathOf = (...segments: string[]) => segments.map((segment) => `/${encodeURIComponent(segment)}`).join('');

/** The public API, for one key. An error answer is thrown as a fault. */
export class Client {
  readonly #url: string;
  readonly #key: string;

  constructor(url: string, key: string) {
    this.#url = url.replace(/\/+$/, '');
    this.#key = key;
  }

  async send(method: string, path: string, body?: Blob | object): Promise<Response> {
    const isJson = body !== undefined && !(body instanceof Blob);
    const response = await fetch(`${this.#url}/api/v1${path}`, {
      method,
      headers: { authorization: `Bearer ${this.#key}`, ...(isJson && { 'content-type': 'application/json' }) },
      body: isJson ? JSON.stringify(body) : body,
    });
    if (response.ok) return response;
    const { code, detail } = (await response.json()) as { code: string; detail: string };
    throw new Fault(code, detail);
  }

  async json<Answer>(method: string, path: string, body?: Blob | object): Promise<Answer> {
    return (await this.send(method, path, body)).json() as Promise<Answer>;
  }

  async *list<Item>(path: string): AsyncGenerator<Item> {
    for (let cursor: string | null = ''; cursor !== null; ) {
      const page: { items: Item[]; nextCursor: string | null } = await this.json(
        'GET',
        cursor ? `${path}?cursor=${encodeURIComponent(cursor)}` : path,
      );
      yield* page.items;
      cursor = page.nextCursor;
    }
  }

  launch(job: string) {
    return this.json<RunView>('POST', pathOf('jobs', job, 'runs'));
  }

  /** As the operator: makes a tenant, and gives its key. */
  async createTenant(name: string): Promise<string> {
    const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
    return (await this.json<{ apiKey: string }>('POST', '/tenants', { name, timeZone })).apiKey;
  }
}
