import { and, count, eq, type SQL, sql } from 'drizzle-orm';
import { forbidden, includesRights, isAtLeast, lowerRole } from '../../../core/access/rights.ts';
import type { ApiResponse } from '../../../core/api/responses.ts';
import { Fault, invalidDefinition } from '../../../core/fault.ts';
import type { KeyRequest } from '../../../core/model/access.ts';
import type { Action } from '../../../core/model/audit.ts';
import type { PageRequest } from '../../../core/page.ts';
import { formatInstant } from '../../../core/workflow/view.ts';
import { db, pager, rowStore } from '../store/database.ts';
import { findDefinition, getDefinition, saveDefinition } from '../store/definitions.ts';
import { getJob } from '../store/jobs.ts';
import type { Transaction } from '../store/transaction.ts';
import { type Credential, credentials } from '../tables/access.ts';
import { addAuditDetails, appendAuditEntry } from './audit.ts';
import { type Joined, requireUsableOwner } from './owners.ts';

const maxKeysPerHolder = 1000;
/** The service account that holds the keys which the operator hands out. */
const operatorKeyAccount = 'setup';

export const credentialRows = rowStore(credentials, 'id');

const isKey = eq(credentials.kind, 'key');
const heldBy = (holder: string) => eq(credentials.holder, holder);

const madeByAnyOf = (ids: string[]) =>
  sql`${credentials.record} ->> 'madeBy' in (select value from json_each(${JSON.stringify(ids)}))`;

/** Returns the matching credentials, then the keys that were created with those, and so on down the chain. */
function withDescendants(condition: SQL): Credential[] {
  const select = (where: SQL) => db.select().from(credentials).where(where).all();
  const found = new Map<string, Credential>();
  for (let level = select(condition); level.length > 0; ) {
    for (const credential of level) found.set(credential.id, credential);
    const keys = level.flatMap(({ id, kind }) => (kind === 'key' ? [id] : []));
    level = keys.length > 0 ? select(madeByAnyOf(keys)).filter(({ id }) => !found.has(id)) : [];
  }
  return [...found.values()];
}

/** Returns the revoked keys. Keys created with a revoked key are revoked too, as its holder may know them. */
function revoke(tx: Transaction, condition: SQL): string[] {
  const revoked = withDescendants(condition);
  for (const { id } of revoked) credentialRows.remove({ id });
  if (revoked.length > 0) tx.effects.hasRevokedAccess = true;
  return revoked.flatMap(({ id, kind }) => (kind === 'key' ? [id] : []));
}

export const revokeHolderCredentials = (tx: Transaction, holder: string) => void revoke(tx, heldBy(holder));

/** A key has no higher role than its holder has now. */
const effectiveRole = ({ holder, record }: Credential) =>
  lowerRole(
    record.role,
    (findDefinition('member', holder) ?? findDefinition('service account', holder) ?? record).role,
  );

const viewKey = (key: Credential): ApiResponse<'Key'> => ({
  id: key.id,
  holder: key.holder,
  ...key.record,
  effectiveRole: effectiveRole(key),
  createdAt: formatInstant(key.record.createdAt)!,
  expiresAt: formatInstant(key.record.expiresAt),
  lastUsedAt: formatInstant(key.record.lastUsedAt),
});

/** The keys that removing their holder would revoke. */
export const keysLostWith = (holder: string) => withDescendants(and(isKey, heldBy(holder))!).map(viewKey);

/** A new key never has more rights than its creator, and never expires later. */
function createKey(tx: Transaction, id: string, { name, serviceAccount, role, jobs, ...options }: KeyRequest) {
  const caller = tx.caller!;
  const holder = serviceAccount ?? caller.name;
  const rights = serviceAccount === undefined ? caller : getDefinition('service account', serviceAccount);
  if (serviceAccount !== undefined && !(isAtLeast(caller.role, 'admin') && includesRights(caller, rights)))
    throw forbidden(`A key for "${holder}" can be made only by an admin who has all of its rights.`);
  if (role && !isAtLeast(rights.role, role)) throw forbidden(`A key of "${holder}" can be ${rights.role} at most.`);
  if (jobs && !isAtLeast(role ?? rights.role, 'operator'))
    throw invalidDefinition([{ path: ['jobs'], message: 'Launching a job needs the role operator.' }]);
  for (const job of jobs ?? []) getJob(tx, job);

  const expiresAt = options.expiresAt === undefined ? caller.expiresAt : Date.parse(options.expiresAt);
  if (expiresAt !== undefined && expiresAt <= tx.now)
    throw invalidDefinition([{ path: ['expiresAt'], message: 'This time is in the past.' }]);
  if (caller.expiresAt !== undefined && expiresAt! > caller.expiresAt)
    throw forbidden(`A key cannot outlast the one that makes it, which ends at ${formatInstant(caller.expiresAt)}.`);
  const isHoldersKey = and(isKey, heldBy(holder));
  const keyCount = db.select({ count: count() }).from(credentials).where(isHoldersKey);
  if (keyCount.get()!.count >= maxKeysPerHolder)
    throw new Fault('too-many-keys', `"${holder}" has ${maxKeysPerHolder} keys. Revoke one.`, { status: 409 });

  const grantedRole = lowerRole(role ?? rights.role, jobs ? 'operator' : 'owner');
  const madeBy = credentialRows.get({ id: caller.key })?.kind === 'key' ? caller.key : undefined;
  const record = { name, role: grantedRole, jobs, madeBy, expiresAt, createdAt: tx.now };
  const key: Credential = { id, kind: 'key', holder, record };
  credentialRows.put(key);
  addAuditDetails(tx, { key: id, name, holder, role: grantedRole, jobs: jobs ?? null });
  return viewKey(key);
}

/** Creates an owner's key for the operator to hand out: a tenant's first key, or a replacement for lost ones. */
export function createOperatorKey(tx: Transaction, id: string) {
  // If an account with this name was demoted, a new account is created instead of promoting it again.
  const isUsableName = (name: string) => (findDefinition('service account', name)?.role ?? 'owner') === 'owner';
  let holder = operatorKeyAccount;
  for (let number = 2; !isUsableName(holder); number++) holder = `${operatorKeyAccount}-${number}`;
  if (!findDefinition('service account', holder))
    saveDefinition(tx, 'service account', holder, { role: 'owner', description: 'Holds the keys from the operator.' });
  const record = { name: 'From the operator', role: 'owner' as const, createdAt: tx.now, lastUsedAt: tx.now };
  credentialRows.put({ id, kind: 'key', holder, record });
  addAuditDetails(tx, { key: id, holder });
}

function listKeys({ caller }: Transaction, request: PageRequest) {
  const own = isAtLeast(caller!.role, 'admin') ? undefined : heldBy(caller!.name);
  return pager(credentials, 'id')(request, viewKey, isKey, own);
}

/** With `joined`, the key stays if nobody could act as an owner without it. */
function revokeKey(tx: Transaction, id: string, joined?: Joined) {
  const caller = tx.caller!;
  const key = credentialRows.get({ id });
  const isOwn = key?.holder === caller.name;
  if (key?.kind !== 'key' || !(isOwn || isAtLeast(caller.role, 'admin')))
    throw new Fault('not-found', `There is no key ${id}.`, { status: 404 });
  const role = effectiveRole(key);
  if (!isAtLeast(caller.role, role)) throw forbidden(`Revoking this key needs the role ${role}.`);
  const [, ...descendants] = revoke(tx, eq(credentials.id, id));
  if (joined && role === 'owner') requireUsableOwner(tx, joined);
  addAuditDetails(tx, {
    holder: key.holder,
    name: key.record.name,
    ...(descendants.length > 0 && { alsoRevoked: descendants.slice(0, maxKeysPerHolder) }),
  });
}

export const keyOperations = {
  create: createKey,
  createForOperator: createOperatorKey,
  list: listKeys,
  lostWithAccount(_: Transaction, name: string) {
    getDefinition('service account', name);
    return { items: keysLostWith(name), nextCursor: null };
  },
  revoke: revokeKey,
};

export const sessionOperations = {
  /** Starts a session, or returns false for a non-member. Only the first call is audited as a sign-in. */
  open(tx: Transaction, id: string, email: string, expiresAt: number, action: Action): boolean {
    if (!findDefinition('member', email)) return false;
    if (credentialRows.get({ id })) return true;
    const hasEnded = sql`${credentials.record} ->> 'expiresAt' <= ${tx.now}`;
    db.delete(credentials)
      .where(and(heldBy(email), eq(credentials.kind, 'session'), hasEnded))
      .run();
    const record = { name: 'Session', role: 'owner' as const, createdAt: tx.now, lastUsedAt: tx.now, expiresAt };
    credentialRows.put({ id, kind: 'session', holder: email, record });
    appendAuditEntry(tx, { name: email, key: id }, action, 'done');
    return true;
  },
  close: (tx: Transaction, id: string) => void revoke(tx, eq(credentials.id, id)),
};

/** Names the caller in a run's log. A key is named beside its holder, who may not be the one using it. */
export function describeCaller({ caller }: Transaction): string | undefined {
  const credential = caller && credentialRows.get({ id: caller.key });
  return credential?.kind === 'key' ? `${caller!.name} (key "${credential.record.name}")` : caller?.name;
}
