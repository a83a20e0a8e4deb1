import { sql } from 'drizzle-orm';
import { type Alert, type JobAlertKind, recipientsFor } from '../../../core/model/notification.ts';
import { lastLines, logTailLength, type Notice, truncateCause } from '../../../core/notifications/notice.ts';
import { db, rowStore } from '../store/database.ts';
import type { DomainEvent } from '../store/domain-events.ts';
import { findJob, liveDefinition } from '../store/jobs.ts';
import { logTail } from '../store/run-log.ts';
import { findRun } from '../store/runs.ts';
import { tenantSettings } from '../store/settings.ts';
import type { Transaction } from '../store/transaction.ts';
import { alerts } from '../tables/runs.ts';
import { portalLink } from './portal-link.ts';

const alertsKept = 1000;
const rows = rowStore(alerts, 'id');
const dropOldest = db.delete(alerts).where(sql`rowid <= (select max(rowid) from ${alerts}) - ${alertsKept}`).prepare();

export function storeAlert(tx: Transaction, about: Omit<Alert, 'id' | 'at'>) {
  const id = tx.world.newId();
  rows.put({ id, record: { id, ...about, at: tx.now } });
  dropOldest.run();
}

export function buildAlertNotice(
  tx: Transaction,
  { kind, job, runId, steps, message }: DomainEvent<'alert-raised'>,
): Notice {
  const run = runId === undefined ? undefined : findRun(runId);
  const showsLog = run && !['success', 'recovery', 'approval'].includes(kind);
  return {
    kind,
    at: tx.now,
    workspace: tenantSettings(tx).name,
    job,
    runId,
    state: run?.state,
    reason: run?.cause?.code,
    steps,
    message: truncateCause(message),
    log: (showsLog && lastLines(logTail(tx, run.id, logTailLength))) || undefined,
    url: portalLink(tx, runId ? `/runs/${runId}` : `/jobs/${encodeURIComponent(job)}`),
  };
}

export function raiseAlert(
  tx: Transaction,
  kind: JobAlertKind,
  job: string,
  runId: string | undefined,
  message: string,
) {
  // Successes are too frequent for the list of alerts, so they are only sent to the recipients who ask for them.
  if (kind !== 'success') storeAlert(tx, { kind, job, runId, message });
  // Recipients come from the live job, so an edit also applies to runs in progress.
  const live = findJob(tx, job);
  const listed = live && liveDefinition(live).notifications;
  const recipients = listed && recipientsFor(kind, listed);
  // The notice is built when the event is handled, so that it shows the run's saved state and the end of its log.
  if (recipients?.length) tx.emit({ type: 'alert-raised', kind, job, runId, message, recipients });
}
