import { desc, lt, sql } from 'drizzle-orm';
import type { AlertKind } from '../../core/model/notification.ts';
import { type PageRequest, pageOf } from '../../core/page.ts';
import { db, rowsOf } from './database.ts';
import { alerts } from './tables/runs.ts';
import type { Transaction } from './transaction.ts';

const alertsKept = 1000;
const rows = rowsOf(alerts, 'id');
const dropOldest = db.delete(alerts).where(sql`rowid <= (select max(rowid) from ${alerts}) - ${alertsKept}`).prepare();

export function raiseAlert(tx: Transaction, kind: AlertKind, job: string, runId: string | undefined, message: string) {
  // Successes are too many to list; they are only for those who ask to be told.
  if (kind === 'success') return;
  const id = tx.world.newId();
  rows.put({ id, record: { id, kind, job, runId, message, at: tx.now } });
  dropOldest.run();
}

export const alertOperations = {
  list: (_: Transaction, request: PageRequest) =>
    pageOf(
      db
        .select()
        .from(alerts)
        .where(request.cursor ? lt(alerts.id, request.cursor) : undefined)
        .orderBy(desc(alerts.id))
        .limit(request.limit + 1)
        .all(),
      request,
      ({ id }) => id,
      ({ record }) => ({ ...record, at: new Date(record.at).toISOString() }),
    ),
};
