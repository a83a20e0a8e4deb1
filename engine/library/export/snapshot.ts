import { z } from 'zod';
import { dataView } from '../../../core/columns/bytes.ts';
import { Fault } from '../../../core/fault.ts';
import { parseOptions } from '../../../core/model/parse-options.ts';
import { timeZone } from '../../../core/model/schedule.ts';
import type { BlobStore } from '../../blob-store.ts';
import type { ByteSource } from '../../byte-source.ts';
import type { Part } from '../parts/part.ts';
import { jsonBytes } from '../parts/storage.ts';
import { readLedger } from '../versions/ledger.ts';
import { type Manifest, readParts } from '../versions/manifest.ts';
import { readBatches } from '../versions/scan.ts';
import { openFileWriter } from './export-rows.ts';

// A snapshot is a Parquet file of a version's rows plus their load history, so that another workspace can continue from
// it. The history is JSON between the last row group and the footer, followed by its length and a marker. Other readers
// ignore it, and a program that rewrites the rows drops it, as it would no longer be correct.

const marker = 'millrace history 1';
const trailerBytes = 4 + marker.length;
/** A Parquet file ends with the length of its footer and the bytes `PAR1`. */
const parquetEndBytes = 8;
const maxHistoryBytes = 32 << 20;

const span = z.tuple([z.int(), z.int()]);
const runs = z.array(
  z.object({
    source: z.string(),
    day: z.int().optional(),
    log: z.string().optional(),
    layout: z.tuple([z.int()], z.int()).optional(),
    rowCount: z.int().min(1),
  }),
);

const ledger = z.array(
  z.object({
    id: z.string(),
    fingerprint: z.string(),
    base: z.string().optional(),
    rowsFingerprint: z.string().optional(),
    reader: z.object({ step: z.string(), definition: z.string() }).optional(),
    day: z.int().optional(),
    loaded: z.array(span).optional(),
    fresh: z.array(span).optional(),
    extent: span.optional(),
    log: z.string().optional(),
    step: z.string().optional(),
    options: z.string().optional(),
    movedFrom: z.array(z.string()).optional(),
    uploaded: z.array(span).optional(),
    sharesName: z.boolean().optional(),
    standsFor: z
      .object({
        id: z.string(),
        fingerprint: z.string(),
        options: z.string().optional(),
        sharesName: z.boolean().optional(),
      })
      .optional(),
    isSeparate: z.boolean().optional(),
  }),
);

const history = z.object({
  /** The sources of the file's rows, in order. The row log's rows, if they are stored separately, follow them. */
  runs,
  log: z.object({ id: z.string(), rule: z.string(), runs: runs.optional() }).optional(),
  ledger,
  displaced: z.object({ by: z.string(), ledger }).optional(),
  dateColumn: z.string().optional(),
  timeZone: timeZone.optional(),
  /** The column statistics. */
  lessons: z
    .looseObject({
      columns: z.array(z.looseObject({ name: z.string(), readings: z.int() })),
      stale: z.literal(false),
      memory: z.looseObject({ options: parseOptions }).optional(),
    })
    .optional(),
});
export type History = z.infer<typeof history>;

const sourceRuns = (parts: Part[]) => parts.flatMap(({ segments }) => segments.map(({ lanes: _, ...run }) => run));

/** Writes a version as a snapshot. With `withLog`, the row log (rows before deduplication) follows the rows. */
export async function* snapshotBytes(
  store: BlobStore,
  manifest: Manifest,
  withLog = false,
): AsyncGenerator<Uint8Array> {
  const { schema, log, dateColumn, timeZone, displaced } = manifest;
  const parts = await readParts(store, manifest);
  const logged = withLog && log?.pages ? await readParts(store, { pages: log.pages }) : undefined;
  const writer = openFileWriter({ schema, path: 'snapshot.parquet' });
  for await (const batch of readBatches(store, parts.concat(logged ?? []), schema)) yield* writer.write(batch);
  yield* writer.flush!();

  const json = jsonBytes({
    runs: sourceRuns(parts),
    log: log && (logged || !log.pages) ? { id: log.id, rule: log.rule, runs: logged && sourceRuns(logged) } : undefined,
    ledger: [...(await readLedger(store, manifest.ledger)).values()],
    displaced: displaced && { ...displaced, ledger: [...(await readLedger(store, displaced.ledger)).values()] },
    dateColumn,
    timeZone,
    lessons: manifest.lessons,
  });
  const trailer = new TextEncoder().encode(`size${marker}`);
  dataView(trailer).setUint32(0, json.length, true);
  yield json;
  yield trailer;
  yield* writer.finish();
}

export const damagedSnapshotFault = ({ name }: { name: string }, why: string) =>
  new Fault('damaged-file', `"${name}" was exported from a workspace, but its load history cannot be used: ${why}`);

/** Reads a snapshot's load history. Returns undefined for a file that is not a snapshot. */
export async function readHistory(file: ByteSource): Promise<History | undefined> {
  if (!/\.parquet$/i.test(file.name) || file.size < parquetEndBytes + trailerBytes) return undefined;
  const footerBytes = dataView(await file.read(file.size - parquetEndBytes, parquetEndBytes)).getUint32(0, true);
  const end = file.size - parquetEndBytes - footerBytes - trailerBytes;
  const trailer = end > 0 ? await file.read(end, trailerBytes) : undefined;
  if (!trailer || new TextDecoder().decode(trailer.subarray(4)) !== marker) return undefined;
  const length = dataView(trailer).getUint32(0, true);
  if (length > maxHistoryBytes) throw damagedSnapshotFault(file, `it is larger than ${maxHistoryBytes >> 20} MB.`);
  const text = length > 0 && length <= end ? new TextDecoder().decode(await file.read(end - length, length)) : '';
  try {
    return history.parse(JSON.parse(text));
  } catch {
    throw damagedSnapshotFault(file, 'it is damaged.');
  }
}
