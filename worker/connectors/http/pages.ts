import { createHash } from 'node:crypto';
import { Fault } from '../../../core/fault.ts';
import type { Paging } from '../../../core/model/connection.ts';
import { readUpTo } from '../body.ts';
import { placeOf, refusal, retryAfterMs } from '../guarded-fetch.ts';
import type { HttpClient } from '../http-client.ts';

const mostPages = 9000;
const mostPageBytes = 8 << 20;
const longestPauseMs = 60_000;

const { rawJSON, isRawJSON } = JSON as unknown as {
  rawJSON(text: string): unknown;
  isRawJSON(value: unknown): value is { rawJSON: string };
};

/** Numbers keep their spelling, so that long ids and decimals come through exactly. */
function parsePage(bytes: Buffer, place: string): unknown {
  if (bytes.length > mostPageBytes) {
    throw new Fault(
      'page-too-large',
      `A page of ${place} is larger than ${mostPageBytes >> 20} MB: ask for smaller ones.`,
    );
  }
  try {
    const text = new TextDecoder('utf-8', { fatal: true, ignoreBOM: false }).decode(bytes);
    return JSON.parse(text, (_, value, context?: { source: string }) =>
      typeof value === 'number' ? rawJSON(context!.source) : value,
    );
  } catch {
    throw new Fault('bad-page', `The connection has paging, but ${place} did not answer with JSON.`);
  }
}

function valueAt(page: unknown, path: string): unknown {
  if (typeof page !== 'object' || page === null) return undefined;
  // A name may hold dots itself, as `@odata.nextLink` does.
  const name = Object.keys(page).find((key) => key === path) ?? path.split('.')[0]!;
  const value = Object.hasOwn(page, name) ? (page as Record<string, unknown>)[name] : undefined;
  return name === path ? value : valueAt(value, path.slice(name.length + 1));
}

function recordsOf(page: unknown, path: string | undefined, place: string): unknown[] {
  const lists = Array.isArray(page) ? [page] : Object.values(page ?? {}).filter(Array.isArray);
  const records = path ? valueAt(page, path) : lists.length === 1 ? lists[0] : undefined;
  if (Array.isArray(records)) return records;
  if (records === null) return [];
  const advice = path ? `has no list at "${path}"` : 'has no single list: name the one to load in paging.records';
  throw new Fault('bad-page', `A page of ${place} ${advice}.`);
}

function nextLink(header: string | null): string | undefined {
  const links = [...(header ?? '').matchAll(/<([^<>]*)>([^<]*)/g)];
  return links.find((link) => /\brel\s*=\s*"?(?:[^";]* )?next(?![\w.-])/i.test(link[2]!))?.[1];
}

function nextAddress(paging: Paging, url: URL, response: Response, page: unknown, count: number): URL | undefined {
  const withParameter = (name: string, value: string | number) => {
    const next = new URL(url);
    next.searchParams.set(name, String(value));
    return next;
  };
  if (paging.type === 'page' || paging.type === 'offset') {
    const position = Number(url.searchParams.get(paging.parameter)) + (paging.type === 'page' ? 1 : count);
    return count > 0 ? withParameter(paging.parameter, position) : undefined;
  }
  const found = paging.type === 'link-header' ? nextLink(response.headers.get('link')) : valueAt(page, paging.field);
  const next = isRawJSON(found) ? found.rawJSON : found;
  if (typeof next !== 'string' || next === '') return undefined;
  return paging.type === 'cursor' ? withParameter(paging.parameter, next) : new URL(next, response.url);
}

export function firstPageAddress(paging: Paging | undefined, given: URL): URL {
  const url = new URL(given);
  if (paging?.type === 'page' && !url.searchParams.has(paging.parameter)) {
    url.searchParams.set(paging.parameter, String(paging.first ?? 1));
  }
  return url;
}

/** A short pause is sat out here: starting again from the first page would only meet the same rate limit. */
async function fetchPage(client: HttpClient, url: URL): Promise<Response> {
  for (let attempt = 1; ; attempt++) {
    const response = await client.fetch(url);
    const pause = retryAfterMs(response) ?? attempt * 1000;
    if ((response.status !== 429 && response.status !== 503) || attempt > 3 || pause > longestPauseMs) return response;
    await response.body?.cancel();
    await new Promise((resolve) => setTimeout(resolve, pause));
  }
}

/** The records of every page, from the one already fetched, as lines of JSON. */
export async function* pagedRecords(client: HttpClient, paging: Paging, firstUrl: URL, first: Response) {
  const place = placeOf(firstUrl);
  const seen = new Set<string>();
  for (let url = firstUrl, response = first; ; ) {
    const bytes = await readUpTo(response.body, mostPageBytes);
    const page = parsePage(bytes, place);
    const records = recordsOf(page, paging.records, place);
    const lines = Buffer.from(records.map((record) => `${JSON.stringify(record)}\n`).join(''));
    const mark = records.length > 0 ? createHash('sha256').update(lines).digest('hex') : url.href;
    if (seen.has(mark)) {
      throw new Fault('paging-loop', `${place} gave the same page twice. Check the connection's paging.`);
    }
    if (seen.add(mark).size > mostPages) {
      throw new Fault('too-many-pages', `${place} has more than ${mostPages} pages: ask for larger ones.`);
    }
    yield lines;

    const next = nextAddress(paging, url, response, page, records.length);
    // A feed that has caught up hands back the cursor that it was given.
    if (!next || (next.href === url.href && records.length === 0)) return;
    url = next;
    response = await fetchPage(client, url);
    if (response.status === 204 || (response.status === 404 && paging.type === 'page')) {
      return void (await response.body?.cancel());
    }
    if (!response.ok) throw await refusal(response, placeOf(url));
  }
}
