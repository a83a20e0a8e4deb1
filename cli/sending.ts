import { existsSync, readFileSync, rmSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import pLimit from 'p-limit';
import type { Answer } from '../core/api/answers.ts';
import { Fault } from '../core/fault.ts';
import { type Client, pathOf, type Query } from './client.ts';
import { type LocalFile, md5, partBytesOf, partCountOf, readPart } from './local-files.ts';
import { userFile, writeUserFile } from './logins.ts';
import { busyWith, showing, transferText } from './progress.ts';
import { note, sizeText } from './terminal.ts';

type Upload = Answer<'Upload'>;
export type Loaded = Answer<'LoadedVersion'>;

const partsAtOnce = 4;
/** Well below what Cloudflare takes in one request. */
const mostWholeInboxParts = 4;

/** Sends the parts that the server lacks, or holds with other content. */
async function sendParts(client: Client, file: LocalFile, { id, parts }: Upload) {
  const held = new Map(parts.map(({ part, etag }) => [part, etag]));
  const sent = new Map<number, number>();
  let skipped = 0;
  const limit = pLimit(partsAtOnce);
  const numbers = Array.from({ length: partCountOf(file) }, (_, at) => at + 1);
  const sending = limit.map(numbers, async (part) => {
    const body = await readPart(file, part);
    if (held.has(part) && held.get(part) === md5(body)) skipped += body.length;
    else await client.json('PUT', `/uploads/${id}/parts/${part}`, { body, onSent: (bytes) => sent.set(part, bytes) });
  });
  const moved = () => [...sent.values()].reduce((sum, bytes) => sum + bytes, 0);
  await showing((ms) => transferText(basename(file.path), ms, moved(), file.size, skipped), sending).finally(() =>
    limit.clearQueue(),
  );
  if (skipped > 0) note(`${sizeText(skipped)} of ${file.path} had been sent before, and were not sent again.`);
}

/** The upload's id is kept until it is spent, so that the same command goes on from where it broke off. */
async function inParts<Result>(client: Client, file: LocalFile, use: (query: Query) => Promise<Result>) {
  const record = userFile('uploads', md5(JSON.stringify([client.url, resolve(file.path), file.size])));
  const upload =
    (existsSync(record) && (await client.find<Upload>(pathOf('uploads', readFileSync(record, 'utf8'))))) ||
    (await client.post<Upload>('/uploads', { filename: basename(file.path) }));
  if (!client.isThrowAway) writeUserFile(record, upload.id);
  await sendParts(client, file, upload);
  const result = await use({ upload: upload.id, size: file.size });
  rmSync(record, { force: true });
  return result;
}

function inOneRequest<Result>(client: Client, method: string, path: string, file: LocalFile, query?: Query) {
  let sent = 0;
  const numbers = Array.from({ length: partCountOf(file) }, (_, at) => at + 1);
  const sending = Promise.all(numbers.map((part) => readPart(file, part))).then((parts) =>
    client.json<Result>(method, path, { query, body: Buffer.concat(parts), onSent: (bytes) => (sent = bytes) }),
  );
  return showing((ms) => transferText(basename(file.path), ms, sent, file.size), sending);
}

/** An import goes on without its sender, and sending it again could add its rows twice. */
function outcomeUnknown(error: unknown): never {
  if (error instanceof Fault && error.code === 'unreachable' && !error.message.includes('ECONNREFUSED'))
    error.message += ' The file may be loaded all the same: look at the dataset before you send it again.';
  throw error;
}

export function sendToDataset(client: Client, file: LocalFile, dataset: string, options: Query): Promise<Loaded> {
  const path = pathOf('datasets', dataset, 'versions');
  if (file.size <= partBytesOf(file))
    return inOneRequest<Loaded>(client, 'POST', path, file, { filename: basename(file.path), ...options }).catch(
      outcomeUnknown,
    );
  return inParts(client, file, (query) =>
    busyWith(
      `Importing ${basename(file.path)}`,
      client.json<Loaded>('POST', path, { query: { ...options, ...query } }).catch(outcomeUnknown),
    ),
  );
}

export function sendToInbox(client: Client, file: LocalFile, target: string): Promise<Answer<'StoredFile'>> {
  const path = pathOf('files', 'inbox', ...target.split('/'));
  if (partCountOf(file) <= mostWholeInboxParts) return inOneRequest(client, 'PUT', path, file);
  return inParts(client, file, (query) => busyWith(`Storing ${target}`, client.json('PUT', path, { query })));
}
