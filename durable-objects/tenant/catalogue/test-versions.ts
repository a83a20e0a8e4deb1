import { and, asc, eq, isNotNull, lte, notExists, notInArray } from 'drizzle-orm';
import { dayMs } from '../../../core/calendar/day.ts';
import { Fault } from '../../../core/fault.ts';
import type { NewVersion } from '../../../core/model/dataset.ts';
import type { Version } from '../../../core/model/version.ts';
import type { Run } from '../../../core/runs/run.ts';
import { findApprovedVersion } from '../../../core/workflow/approved-versions.ts';
import { db, rowStore } from '../store/database.ts';
import { planCleanUp } from '../store/timers.ts';
import type { Transaction } from '../store/transaction.ts';
import { findVersion, getVersion } from '../store/versions.ts';
import { earlierTestVersions, testVersions } from '../tables/execution.ts';
import { runs } from '../tables/runs.ts';

const keptDays = 7;
const rows = rowStore(testVersions, 'testId', 'dataset');
const earlierRows = rowStore(earlierTestVersions, 'testId', 'dataset', 'version');

function expiredFault(dataset: string) {
  const message = `The test run wrote nothing to "${dataset}", or did so more than ${keptDays} days ago.`;
  return new Fault('not-found', message, { status: 404 });
}

export const findTestVersion = (test: Run['test'], dataset: string) =>
  test && rows.get({ testId: test.id, dataset })?.record;

/** Returns a dataset's latest version as a run sees it. A test run sees its own writes first. */
export const latestVisibleVersion = (test: Run['test'], dataset: string) =>
  findTestVersion(test, dataset) ?? findVersion(dataset);

/** Returns a version that a test run wrote. The library may have another version with the same number. */
function findWrittenByTest(test: Run['test'], dataset: string, version: number) {
  const latest = findTestVersion(test, dataset);
  return latest?.version === version ? latest : test && earlierRows.get({ testId: test.id, dataset, version })?.record;
}

/** Returns the version that a number means in a run. `isOwn`: the run wrote it, so a test never gets the library's. */
export function versionSeenByRun(_: Transaction, test: Run['test'], dataset: string, version: number, isOwn = false) {
  const written = findWrittenByTest(test, dataset, version);
  if (!written && test && isOwn) throw expiredFault(dataset);
  return written ?? getVersion(dataset, version);
}

/** Returns the version that a step reads: the one approved earlier in its run, or else the latest visible one. */
export function approvedOrLatestVersion({ test, approved }: Pick<Run, 'test' | 'approved'>, dataset: string) {
  const latest = latestVisibleVersion(test, dataset);
  const version = findApprovedVersion(approved, dataset);
  if (version === undefined || version === (latest?.version ?? 0)) return latest;
  const found = findWrittenByTest(test, dataset, version) ?? findVersion(dataset, version);
  if (found) return found;
  const what = version === 0 ? 'had no version when it' : `no longer has version ${version}, which`;
  const message = `The dataset "${dataset}" ${what} was approved. Start a new run to approve it again.`;
  throw new Fault('not-approved', message);
}

export function commitTestVersion(
  tx: Transaction,
  test: NonNullable<Run['test']>,
  written: NewVersion,
  runId: string,
): Version {
  const { settings: _, ...content } = written;
  const { dataset } = content;
  const version = (latestVisibleVersion(test, dataset)?.version ?? 0) + 1;
  const record = { ...content, version, createdAt: tx.now, runId };
  const previous = findTestVersion(test, dataset);
  if (previous) earlierRows.put({ testId: test.id, dataset, version: previous.version, record: previous });
  rows.put({ testId: test.id, dataset, createdAt: tx.now, record });
  planCleanUp(tx);
  return record;
}

/** Deletes the expired results of finished test runs, and returns the rest. */
export function pruneTestVersions(tx: Transaction): Version[] {
  const live = db.select({ id: runs.id }).from(runs).where(isNotNull(runs.stage));
  db.delete(testVersions)
    .where(and(lte(testVersions.createdAt, tx.now - keptDays * dayMs), notInArray(testVersions.testId, live)))
    .run();
  const { testId, dataset } = earlierTestVersions;
  const latest = db
    .select()
    .from(testVersions)
    .where(and(eq(testVersions.testId, testId), eq(testVersions.dataset, dataset)));
  db.delete(earlierTestVersions).where(notExists(latest)).run();
  const kept = db.select().from(testVersions).orderBy(asc(testVersions.createdAt)).all();
  if (kept[0]) planCleanUp(tx, Math.max(kept[0].createdAt + keptDays * dayMs, tx.now + dayMs));
  return [...kept, ...db.select().from(earlierTestVersions).all()].map(({ record }) => record);
}

export const testResults = (_: Transaction, testId: string): Version[] =>
  db
    .select()
    .from(testVersions)
    .where(eq(testVersions.testId, testId))
    .all()
    .map(({ record }) => record);

export function testResult(_: Transaction, testId: string, dataset: string): Version {
  const found = rows.get({ testId, dataset });
  if (found) return found.record;
  throw expiredFault(dataset);
}
