import { and, asc, desc, eq, gt, lt } from 'drizzle-orm';
import { Fault, notFound } from '../../../core/fault.ts';
import { type DatasetSettings, type DatasetView, viewVersion } from '../../../core/model/dataset.ts';
import { editableDatasetSettings } from '../../../core/model/editable-settings.ts';
import type { Page, PageRequest } from '../../../core/page.ts';
import { dropSurplusVersions, surveyStorage } from '../catalogue/retention.ts';
import { db } from '../store/database.ts';
import { lockHolder } from '../store/dataset-locks.ts';
import { type Precondition, requirePrecondition } from '../store/preconditions.ts';
import { planCleanUp } from '../store/timers.ts';
import type { Transaction } from '../store/transaction.ts';
import { rejectIfUsed } from '../store/uses.ts';
import { datasetRows, getVersion } from '../store/versions.ts';
import { type DatasetRow, datasets, versions } from '../tables/catalogue.ts';
import { approvals } from '../tables/runs.ts';
import { datasetLineage } from './lineage.ts';

function getDataset(name: string): DatasetRow {
  const row = datasetRows.get({ name });
  if (!row) throw notFound('dataset', name);
  return row;
}

const viewDataset = ({ name, latest, settings }: DatasetRow, version = latest): DatasetView => ({
  name,
  latest,
  ...settings,
  ...viewVersion(getVersion(name, version)),
});

/** An RPC response holds at most 32 MB, so a page of wide datasets ends early. */
const columnsPerPage = 50_000;

function pageWithinColumnLimit<Row, Item extends Pick<DatasetView, 'columns'>>(
  rows: Row[],
  { limit }: PageRequest,
  cursorOf: (row: Row) => string,
  view: (row: Row) => Item,
): Page<Item> {
  const items: Item[] = [];
  for (let columns = 0; items.length < Math.min(limit, rows.length) && columns < columnsPerPage; ) {
    items.push(view(rows[items.length]!));
    columns += items.at(-1)!.columns.length;
  }
  return { items, nextCursor: rows.length > items.length ? cursorOf(rows[items.length - 1]!) : null };
}

function listVersions(_: Transaction, name: string, request: PageRequest) {
  const before = Number(request.cursor) || getDataset(name).latest + 1;
  const where = and(eq(versions.dataset, name), lt(versions.version, before));
  const rows = db
    .select({ version: versions.version })
    .from(versions)
    .where(where)
    .orderBy(desc(versions.version))
    .limit(request.limit + 1)
    .all();
  return pageWithinColumnLimit(
    rows,
    request,
    ({ version }) => String(version),
    ({ version }) => viewVersion(getVersion(name, version)),
  );
}

function listDatasets(_: Transaction, request: PageRequest) {
  const where = gt(datasets.name, request.cursor ?? '');
  const rows = db
    .select()
    .from(datasets)
    .where(where)
    .orderBy(asc(datasets.name))
    .limit(request.limit + 1)
    .all();
  return pageWithinColumnLimit(
    rows,
    request,
    ({ name }) => name,
    (row) => viewDataset(row),
  );
}

export const datasetOperations = {
  version: (_: Transaction, name: string, version?: number) => getVersion(name, version),
  get: (_: Transaction, name: string, version?: number) => viewDataset(getDataset(name), version),
  list: listDatasets,
  versions: listVersions,
  lineage: datasetLineage,
  surveyStorage,
  planCleanUp: (tx: Transaction) => planCleanUp(tx),

  change(tx: Transaction, name: string, changes: DatasetSettings, precondition?: Precondition) {
    const before = getDataset(name);
    requirePrecondition(precondition, editableDatasetSettings(before.settings), 'dataset', name);
    const row = { ...before, settings: { ...before.settings, ...changes } };
    datasetRows.put(row);
    dropSurplusVersions(row);
    planCleanUp(tx);
    return viewDataset(row);
  },

  remove(tx: Transaction, name: string) {
    getDataset(name);
    rejectIfUsed('dataset', name);
    if (lockHolder(name)) throw new Fault('in-use', `The dataset "${name}" is being loaded.`, { status: 409 });
    datasetRows.remove({ name });
    tx.effects.changed.push(['datasets', name]);
    db.delete(versions).where(eq(versions.dataset, name)).run();
    db.delete(approvals).where(eq(approvals.dataset, name)).run();
    planCleanUp(tx);
  },
};
