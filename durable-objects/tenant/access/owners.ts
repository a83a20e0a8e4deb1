import { and, eq, inArray, sql } from 'drizzle-orm';
import { Fault } from '../../../core/fault.ts';
import { db } from '../store/database.ts';
import type { Transaction } from '../store/transaction.ts';
import { credentials } from '../tables/access.ts';
import { definitions } from '../tables/definitions.ts';

/** The addresses of the members who have joined. Only the directory knows them, so the Worker passes them in. */
export type Joined = readonly string[];

const ownerNames = () =>
  db
    .select({ name: definitions.name })
    .from(definitions)
    .where(
      and(
        inArray(definitions.noun, ['member', 'service account']),
        sql`${definitions.definition} ->> 'role' = 'owner'`,
      ),
    );

function hasOwnerKey({ now }: Transaction) {
  const isOwnerKey = and(
    eq(credentials.kind, 'key'),
    inArray(credentials.holder, ownerNames()),
    sql`${credentials.record} ->> 'role' = 'owner'`,
    sql`coalesce(${credentials.record} ->> 'expiresAt' > ${now}, true)`,
  );
  return db.select({ id: credentials.id }).from(credentials).where(isOwnerKey).get() !== undefined;
}

const lastOwnerFault = (message: string) => new Fault('last-owner', message, { status: 409 });

/**
 * Call this after a change that may have taken an owner away. Somebody must still be able to act as an owner: a
 * member who has joined, or the holder of a key. A person cannot step down for a key, which nobody may have kept.
 */
export function requireUsableOwner(tx: Transaction, joined: Joined) {
  const owners = new Set(
    ownerNames()
      .all()
      .map(({ name }) => name),
  );
  if (joined.some((email) => owners.has(email))) return;
  if (tx.caller?.name.includes('@'))
    throw lastOwnerFault('You are the only owner who has joined. First make another member who has joined an owner.');
  if (!hasOwnerKey(tx))
    throw lastOwnerFault('Nobody could act as an owner after this. First invite an owner, and wait until they join.');
}
