import { asc, gt } from 'drizzle-orm';
import { Fault, notFound } from '../../../core/fault.ts';
import { subjects } from '../../../core/model/trigger.ts';
import type { NewVersion, Version } from '../../../core/model/version.ts';
import { type PageRequest, pageOf } from '../../../core/page.ts';
import type { Run } from '../../../core/runs/run.ts';
import { db, rowsOf } from '../database.ts';
import { announce } from '../jobs/fire.ts';
import { datasets, versions } from '../tables/catalogue.ts';
import { signal } from '../tasks/signals.ts';
import type { Transaction } from '../transaction.ts';

const datasetRows = rowsOf(datasets, 'name');
const versionRows = rowsOf(versions, 'dataset', 'version');

/** The latest version unless one is named. */
export function findVersion(
  dataset: string,
  version = datasetRows.get({ name: dataset })?.latest,
): Version | undefined {
  return version === undefined ? undefined : versionRows.get({ dataset, version })?.record;
}

export function getVersion(dataset: string, version?: number): Version {
  const found = findVersion(dataset, version);
  if (found) return found;
  if (!findVersion(dataset)) throw notFound('dataset', dataset);
  throw new Fault('not-found', `The dataset "${dataset}" has no version ${version}.`, { status: 404 });
}

/** The only way in which a version becomes visible. The caller must hold the dataset's turn. */
export function commitVersion(tx: Transaction, written: NewVersion, run?: Pick<Run, 'id' | 'refreshing'>): Version {
  const { dataset } = written;
  const previous = findVersion(dataset);
  const record = { ...written, version: (previous?.version ?? 0) + 1, createdAt: tx.now, runId: run?.id };
  versionRows.put({ dataset, version: record.version, record });
  datasetRows.put({ name: dataset, latest: record.version });
  if (previous?.contentHash !== written.contentHash) {
    announce(tx, subjects.dataset(dataset), { trigger: 'dataset', except: run?.refreshing });
    tx.later(() => signal(tx, `dataset:${dataset}/`));
  }
  return record;
}

export const datasetOperations = {
  version: (_: Transaction, dataset: string, version?: number) => getVersion(dataset, version),
  list: (_: Transaction, request: PageRequest) =>
    pageOf(
      db
        .select()
        .from(datasets)
        .where(gt(datasets.name, request.cursor ?? ''))
        .orderBy(asc(datasets.name))
        .limit(request.limit + 1)
        .all(),
      request,
      ({ name }) => name,
      ({ name, latest }) => getVersion(name, latest),
    ),
};
