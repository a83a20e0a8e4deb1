import { cellToText, isNullAt } from '../../core/columns/cell.ts';
import { Fault, notFound } from '../../core/fault.ts';
import type { ChainStep } from '../../core/model/step.ts';
import { orderedPair, pairColumns, type TableRows } from '../../core/workflow/chain-tables.ts';
import { readManifest } from '../../engine/library/versions/manifest.ts';
import { scanRows } from '../../engine/library/versions/scan.ts';
import { inputVersion, type TaskContext, type TaskHandler } from '../task-context.ts';

const maxRows = 20_000;

/** Reads the columns whose names start with `names`. If any is missing, goes by other usual headings, or by position. */
async function readTable(table: ChainStep['first' | 'next'], names: string[], context: TaskContext) {
  if (typeof table !== 'object' || !('dataset' in table)) return undefined;
  const version = inputVersion(context, table.dataset);
  if (!version) throw notFound('dataset', table.dataset);
  const named = names.flatMap(
    (name) => version.columns.find((field) => field.name.toLowerCase().startsWith(name)) ?? [],
  );
  const headed = names.length === 2 ? pairColumns(version.columns.map(({ name }) => name)) : undefined;
  const unnamed = headed?.map((at) => version.columns[at]!) ?? version.columns.slice(0, names.length);
  const fields = named.length === names.length ? named : unnamed;
  if (fields.length < names.length)
    throw new Fault('invalid-chain', `The dataset "${table.dataset}" needs two columns: First and Next.`);
  if (version.rowCount > maxRows)
    throw new Fault('invalid-chain', `The dataset "${table.dataset}" has more than ${maxRows} rows.`);
  const rows: TableRows = [];
  const manifest = await readManifest(context.store, version);
  for await (const { rowCount, columns } of scanRows(context.store, manifest, { fields })) {
    for (let row = 0; row < rowCount; row++)
      rows.push(columns.map((column) => (isNullAt(column, row) ? null : cellToText(column, row))));
  }
  return headed ? rows.map(orderedPair) : rows;
}

/** Reads the tables that order a task chain: `first` lists the tasks to start with, and `next` what follows each. */
export const readChain: TaskHandler<'read-chain'> = async ({ step }, context) => ({
  type: 'done',
  result: {
    first: await readTable(step.first, ['first'], context),
    next: await readTable(step.next, ['first', 'next'], context),
  },
});
