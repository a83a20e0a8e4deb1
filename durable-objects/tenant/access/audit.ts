import { asc, lte } from 'drizzle-orm';
import type { JsonObject } from '../../../core/json.ts';
import type { Caller } from '../../../core/model/access.ts';
import type { Action, AuditEntry } from '../../../core/model/audit.ts';
import { db, param } from '../store/database.ts';
import { setTimer, timerDueAt } from '../store/timers.ts';
import type { Transaction } from '../store/transaction.ts';
import { auditOutbox } from '../tables/access.ts';

export const auditDelayMs = 2000;
const entriesPerBatch = 2000;

const append = db
  .insert(auditOutbox)
  .values({ entry: param('entry') })
  .prepare();
const oldest = db.select().from(auditOutbox).orderBy(asc(auditOutbox.position)).limit(param('limit')).prepare();
const isAcknowledged = lte(auditOutbox.position, param('position'));
const dropUpTo = db.delete(auditOutbox).where(isAcknowledged).prepare();

const newAuditDetails = (): { details?: JsonObject } => ({});

export const auditDetails = (tx: Transaction) => tx.scoped(newAuditDetails).details;

/** Adds details to the audit entry of the current request, if there is one. Earlier values are kept. */
export function addAuditDetails(tx: Transaction, details: JsonObject) {
  if (tx.caller) tx.scoped(newAuditDetails).details = { ...details, ...auditDetails(tx) };
}

export function appendAuditEntry(
  tx: Transaction,
  { name, key, keyName }: Pick<Caller, 'name' | 'key'> & Pick<AuditEntry, 'keyName'>,
  action: Action,
  outcome: AuditEntry['outcome'],
  details?: JsonObject,
) {
  const entry: AuditEntry = { ...action, at: tx.now, actor: name, key: key || undefined, keyName, outcome, details };
  append.run({ entry });
  if (timerDueAt('history', '') === undefined) setTimer('history', '', tx.now + auditDelayMs);
}

export const hasPendingAudit = () => oldest.all({ limit: 1 }).length > 0;

export function readAuditOutbox() {
  const rows = oldest.all({ limit: entriesPerBatch });
  return {
    entries: rows.map(({ entry }) => entry),
    last: rows.at(-1)?.position,
    isLastBatch: rows.length < entriesPerBatch,
  };
}

export const acknowledgeAudit = (position: number) => void dropUpTo.run({ position });
