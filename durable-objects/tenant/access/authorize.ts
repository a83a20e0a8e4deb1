import { LRUCache } from 'lru-cache';
import { checkRequirement, lowerRole, type Requirement } from '../../../core/access/rights.ts';
import { Fault } from '../../../core/fault.ts';
import type { Caller } from '../../../core/model/access.ts';
import type { Action } from '../../../core/model/audit.ts';
import { defaultRequestsPerMinute } from '../../../core/model/tenant.ts';
import { formatInstant } from '../../../core/workflow/view.ts';
import { tenantSettings } from '../store/settings.ts';
import type { Transaction } from '../store/transaction.ts';
import { appendAuditEntry, auditDetails } from './audit.ts';
import { credentialRows } from './credentials.ts';
import { findPrincipalRights } from './principals.ts';

/** Sent with each call that an API request makes to the tenant, so that authorising it costs no extra round trip. */
export interface CallAuth {
  /** The id of a key or session whose secret the API Worker has verified. Absent for the service's operator. */
  key?: string;
  /** When the token that was presented in place of the key expires. */
  expiresAt?: number;
  need: Requirement;
  /** True for the request's first call, which counts against the rate limit. */
  isFirst?: boolean;
  action?: Action;
  /** An earlier call of the request has put the action in the audit log. */
  isAudited?: boolean;
}

const minuteMs = 60_000;
const lastUsedPrecisionMs = 3_600_000;
const operator: Caller = { name: '(operator)', key: '', role: 'owner' };

/** Counts are kept in memory, so no request costs a write. A restart resets the current minute. */
const requests = new LRUCache<string, { minute: number; count: number }>({ max: 10_000 });

function countRequest(tx: Transaction, key: string) {
  const { limits } = tenantSettings(tx);
  const limit = limits?.requestsPerMinute ?? defaultRequestsPerMinute;
  const minute = Math.floor(tx.now / minuteMs);
  const before = requests.get(key);
  const count = before?.minute === minute ? before.count + 1 : 1;
  requests.set(key, { minute, count });
  if (count <= limit) return;
  throw new Fault('rate-limited', `A key may send ${limit} requests a minute.`, {
    status: 429,
    retryAfterMs: (minute + 1) * minuteMs - tx.now,
  });
}

export const revokedKeyFault = () => new Fault('unauthorized', 'The key or session has been revoked.', { status: 401 });

function authenticate(tx: Transaction, { key, expiresAt = Infinity }: CallAuth): Caller {
  if (key === undefined) return operator;
  const credential = credentialRows.get({ id: key });
  const rights = credential && findPrincipalRights(credential.holder);
  if (!credential || !rights) throw revokedKeyFault();
  const { kind, holder, record } = credential;
  if ((record.expiresAt ?? Infinity) <= tx.now)
    throw new Fault('unauthorized', `The ${kind} expired at ${formatInstant(record.expiresAt)}.`, { status: 401 });
  if (tx.now - (record.lastUsedAt ?? 0) > lastUsedPrecisionMs)
    credentialRows.put({ ...credential, record: { ...record, lastUsedAt: tx.now } });
  const end = Math.min(expiresAt, (kind === 'key' && record.expiresAt) || Infinity);
  return {
    name: holder,
    key,
    role: lowerRole(rights.role, record.role),
    connections: rights.connections,
    jobs: record.jobs,
    expiresAt: end === Infinity ? undefined : end,
  };
}

function findKeyName({ key }: CallAuth) {
  const credential = key === undefined ? undefined : credentialRows.get({ id: key });
  return credential?.kind === 'key' ? credential.record.name : undefined;
}

/** Authorises the caller, runs the operation and writes the audit entry, all in one transaction. */
export function runAsCaller<Result>(tx: Transaction, auth: CallAuth, operation: () => Result) {
  const caller = authenticate(tx, auth);
  if (auth.isFirst && auth.key) countRequest(tx, auth.key);
  checkRequirement(caller, auth.need);
  tx.caller = caller;
  // The operation may revoke the key.
  const keyName = auth.action && findKeyName(auth);
  const value = operation();
  const details = auditDetails(tx);
  if (auth.action && (details || !auth.isAudited))
    appendAuditEntry(tx, { ...caller, keyName }, auth.action, 'done', details);
  return { value, caller };
}

/** Audits a request that ended in an error. This amends its entry if the action was already recorded as done. */
export function auditRejection(tx: Transaction, auth: CallAuth & { action: Action }, status: number) {
  const actor = { ...authenticate(tx, auth), keyName: findKeyName(auth) };
  appendAuditEntry(tx, actor, auth.action, status === 403 ? 'denied' : 'failed', { status });
}
