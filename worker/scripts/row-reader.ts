import { columnToJson } from '../../core/columns/cell.ts';
import type { Batch, Schema } from '../../core/columns/column.ts';
import { sliceBatch } from '../../core/columns/select.ts';
import { didYouMean } from '../../core/expression/suggest.ts';
import { Fault, notFound } from '../../core/fault.ts';
import type { Version } from '../../core/model/version.ts';
import { readManifest } from '../../engine/library/versions/manifest.ts';
import { scanRows } from '../../engine/library/versions/scan.ts';
import { inputVersion, logCut, type TaskContext } from '../task-context.ts';
import type { HostCallOf } from './host-calls.ts';

const defaultBatchSize = 10_000;
/** Roughly the number of characters in one batch that is sent to the script. */
const batchLength = 2_000_000;
const cellLength = 8;
/** The most scans to keep open, since each holds data in memory. An evicted scan is reopened on its next read. */
const maxOpenScans = 2;

interface Scan {
  /** Identifies the read call that would continue this scan. */
  place: string;
  batches: AsyncGenerator<Batch>;
  rest?: Batch;
}

function selectFields({ dataset, columns }: Version, names: string[] | undefined): Schema {
  const known = new Map(columns.map((field) => [field.name, field]));
  return [...new Set(names ?? known.keys())].map((name) => {
    const field = known.get(name);
    if (field) return field;
    const hint = didYouMean(name, [...known.keys()]).trim();
    throw new Fault('unknown-column', `The dataset "${dataset}" has no column "${name}". ${hint}`.trim());
  });
}

function rowsThatFit({ rowCount, columns }: Batch, maxRows: number): number {
  const texts = columns.filter((column) => column.type === 'text');
  let rows = 0;
  for (let length = 0; rows < Math.min(rowCount, maxRows) && length < batchLength; rows++) {
    length += columns.length * cellLength;
    for (const { codes, dictionary } of texts)
      if (codes[rows]! >= 0) length += dictionary.strings[codes[rows]!]!.length;
  }
  return rows;
}

/** Serves a script's reads from the dataset versions that its task began with, so later writes are never visible. */
export function rowReader(context: TaskContext, declared: string[]) {
  const { store, run } = context;
  let scans: Scan[] = [];

  function describe(dataset: string) {
    const found = declaredVersion(dataset);
    return found ? { version: found.version, rowCount: found.rowCount, columns: found.columns } : null;
  }

  async function read({ dataset, columns, offset, batchSize = defaultBatchSize }: HostCallOf<'read'>) {
    const version = declaredVersion(dataset);
    if (!version) throw notFound('dataset', dataset);
    const fields = selectFields(version, columns);
    const end = Math.min(version.rowCount, run?.test?.recordLimit ?? Infinity);
    const left = end - offset;
    if (left <= 0) return { names: [], columns: [], rowCount: 0, isLast: true };

    const placeAt = (row: number) => JSON.stringify([dataset, columns, row]);
    const place = placeAt(offset);
    const scan = scans.find((each) => each.place === place) ?? {
      place,
      batches: scanRows(store, await readManifest(store, version), { fields, offset, limit: left }),
    };
    while (!scan.rest?.rowCount) {
      scan.rest = (await scan.batches.next()).value;
      if (!scan.rest) throw new Error(`"${dataset}" has fewer rows than its version says.`);
    }
    const rowCount = rowsThatFit(scan.rest, batchSize);
    const batch = sliceBatch(scan.rest, 0, rowCount);
    scan.rest = sliceBatch(scan.rest, rowCount, scan.rest.rowCount);
    scan.place = placeAt(offset + rowCount);
    const isLast = rowCount === left;
    if (isLast && end < version.rowCount)
      logCut(context, { input: dataset, unit: 'row', read: end, total: version.rowCount });
    scans = [...scans.filter((each) => each !== scan), ...(isLast ? [] : [scan])].slice(-maxOpenScans);
    return { names: fields.map(({ name }) => name), columns: batch.columns.map(columnToJson), rowCount, isLast };
  }

  function declaredVersion(dataset: string) {
    if (!declared.includes(dataset))
      throw new Fault('undeclared-dataset', `To read "${dataset}", add it to the datasets that the step reads.`);
    return inputVersion(context, dataset);
  }
  return { describe, read };
}
