import { createHash } from 'node:crypto';
import type { JsonObject } from '../../../core/json.ts';
import type { ConnectionOf } from '../../../core/model/connection.ts';
import { tenantPrefix } from '../../tenant-store.ts';
import { readChunks } from '../body.ts';
import { bucketTarget } from '../bucket-target.ts';
import type { ConnectorContext, FileConnector, FileEntry, FileWriter } from '../connector.ts';
import { fileName } from '../file-path.ts';
import { displayUrl, responseFault } from '../guarded-fetch.ts';
import { httpClient } from '../http-client.ts';
import { multipartWriter } from '../multipart-writer.ts';
import { rangedSource } from '../ranged-source.ts';
import { checkedBody, rejectIfMorePages } from './check-response.ts';
import { requireCompleteResponse } from './detect-errors.ts';
import { readDownload, storeDownload } from './download.ts';
import { firstPageUrl, pagedRecords } from './pages.ts';
import { readRange } from './ranges.ts';

/** Smaller files are downloaded whole, so that a hash of their content can serve as their etag. */
const minRangedBytes = 16 << 20;
const extensions = [
  [/ndjson|jsonl|json-?lines/, 'ndjson'],
  [/json/, 'json'],
  [/spreadsheetml/, 'xlsx'],
  [/ms-?excel/, 'xls'],
  [/xml/, 'xml'],
  [/csv/, 'csv'],
  [/tab-separated/, 'tsv'],
] as const;

function downloadName(url: URL, headers: Headers): string {
  const headerName = /filename="?([^";]+)/i.exec(headers.get('content-disposition') ?? '')?.[1];
  const name = headerName ?? (fileName(url.pathname) || url.hostname);
  if (/\.(?:[ct]sv|txt|(?:nd)?jsonl?|xml|xls[xmb]?|ods|parquet|gz|zst|zip|tar)$/i.test(name)) return name;
  const extension = extensions.find(([type]) => type.test(headers.get('content-type') ?? ''))?.[1];
  return extension ? `${name}.${extension}` : name;
}

export function httpConnector(connection: ConnectionOf<'http'>, context: ConnectorContext): FileConnector {
  const client = httpClient(connection, context.allowedHosts);
  const { paging, allowPartialData, exportMethod: method = 'PUT' } = connection;

  async function stat(path: string): Promise<FileEntry | undefined> {
    const url = firstPageUrl(paging, client.resolve(path));
    const response = await client.fetch(url);
    const { status, headers } = response;
    if (status === 404 || status === 410) return void (await response.body?.cancel());
    await requireCompleteResponse(response, displayUrl(url));
    if (paging && paging.type !== 'single-page') {
      const file = await storeDownload(path, pagedRecords(client, paging, url, response, allowPartialData), context);
      return { ...file, name: `${fileName(url.pathname)}.ndjson` };
    }
    const name = downloadName(url, headers);
    const size = Number(headers.get('content-length'));
    const etag = headers.get('etag') ?? '';
    const hasRanges = headers.get('accept-ranges') === 'bytes' && !headers.has('content-encoding');
    const checks = {
      place: displayUrl(url),
      headers,
      records: context.recordPath,
      setting: 'the "recordPath" option',
      allowPartialData,
      ignoresOtherPages: Boolean(paging),
    };
    if (hasRanges && size >= minRangedBytes && etag.startsWith('"')) {
      await response.body?.cancel();
      if (!context.metadataOnly) rejectIfMorePages(checks);
      return { path, name, size, etag };
    }
    const chunks = context.metadataOnly ? readChunks(response.body) : checkedBody(readChunks(response.body), checks);
    return { ...(await storeDownload(path, chunks, context, size || 0)), name };
  }

  /** Starts an export. The file is built in temporary storage first, since servers need its length in advance. */
  async function create(path: string, contentType = 'application/octet-stream', resume?: JsonObject) {
    const { bucket, tenantId, scratch } = context;
    const staged = (resume?.staged as string | undefined) ?? `${scratch}export-${crypto.randomUUID()}`;
    const key = tenantPrefix(tenantId) + staged;
    const writer = await multipartWriter(bucketTarget(bucket, key, path), context, resume);
    return {
      ...writer,
      suspend: async () => ({ ...(await writer.suspend()), staged }),
      async commit(guard) {
        const file = await writer.commit();
        const idempotencyKey = createHash('sha256')
          .update(scratch + path)
          .digest('hex');
        const headers = { 'content-type': contentType, 'idempotency-key': idempotencyKey };
        await guard?.(method !== 'POST');
        const { body } = (await bucket.get(key))!;
        const response = await client.fetch(path, { method, headers, body, redirect: 'manual' });
        if (!response.ok) throw await responseFault(response, displayUrl(client.resolve(path)));
        await response.body?.cancel();
        if (!resume) await bucket.delete(key);
        return file;
      },
    } satisfies FileWriter;
  }

  return {
    holds: 'files',
    stat,
    close: async () => {},
    browse: async () => ({ items: [], nextCursor: null }),
    uri: (path) => client.resolve(path).href,
    create: (path, { contentType, resume } = {}) => create(path, contentType, resume),
    open: (file) =>
      rangedSource(file, (offset, length) =>
        file.copy ? readDownload(context, file.copy, offset, length) : readRange(client, file, offset, length),
      ),
    async test() {
      const response = await client.fetch('');
      const place = displayUrl(connection.url);
      // 404 and 405 pass the test, because many APIs serve nothing at their base URL.
      if (!response.ok && ![404, 405].includes(response.status)) throw await responseFault(response, place);
      await response.body?.cancel();
      return `${place} answered ${response.status}.`;
    },
  };
}
