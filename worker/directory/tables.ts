import { index, integer, primaryKey, sqliteTable, text } from 'drizzle-orm/sqlite-core';

export const tenants = sqliteTable(
  'tenants',
  {
    id: text('id').primaryKey(),
    name: text('name').notNull(),
    createdAt: integer('created_at').notNull(),
    /** The binding of the D1 database that holds the tenant's history. It never changes. */
    history: text('history').notNull().default('DB'),
    /**
     * A time at or before the tenant's next timer, or null if it has none. Once it passes, the sweep wakes the tenant.
     */
    dueAt: integer('due_at'),
    /** When the tenant was erased. The periodic sweep deletes this row once none of the tenant's data is left. */
    erasedAt: integer('erased_at'),
  },
  (table) => [index('tenants_by_due_time').on(table.dueAt), index('tenants_by_erasure').on(table.erasedAt)],
);

export const apiKeys = sqliteTable('api_keys', {
  hash: text('hash').primaryKey(),
  tenantId: text('tenant_id').notNull(),
  createdAt: integer('created_at').notNull(),
});

/** An index from a person to their tenants. The tenant object decides what the person may do there. */
export const memberships = sqliteTable(
  'memberships',
  {
    email: text('email').notNull(),
    tenantId: text('tenant_id').notNull(),
    /** Whether the account with this address has proved that it belongs to the person who was invited. */
    joined: integer('joined', { mode: 'boolean' }).notNull(),
    /** The hash of the token in the latest invitation. */
    invitation: text('invitation').unique(),
    invitedUntil: integer('invited_until'),
    /** Whether the invitation was emailed, and not shown to the inviter. */
    mailed: integer('mailed', { mode: 'boolean' }),
  },
  (table) => [
    primaryKey({ columns: [table.email, table.tenantId] }),
    index('memberships_by_tenant').on(table.tenantId),
  ],
);

/** The replies to recent requests that had an `Idempotency-Key`, so that a repeat gets the same reply. */
export const replies = sqliteTable(
  'replies',
  {
    /** A keyed hash of the caller, the key and the request. */
    id: text('id').primaryKey(),
    /** The tenant whose erasure removes the reply. Null if the reply says nothing about a tenant. */
    tenantId: text('tenant_id'),
    startedAt: integer('started_at').notNull(),
    /** The encrypted reply, or null while the request is being carried out. */
    sealed: text('sealed'),
  },
  (table) => [index('replies_by_age').on(table.startedAt)],
);
