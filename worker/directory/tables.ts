import { index, integer, sqliteTable, text } from 'drizzle-orm/sqlite-core';

export const tenants = sqliteTable(
  'tenants',
  {
    id: text('id').primaryKey(),
    name: text('name').notNull(),
    createdAt: integer('created_at').notNull(),
    /** Never later than the tenant's earliest timer; null while it has none. */
    dueAt: integer('due_at'),
  },
  (table) => [index('tenants_by_due_time').on(table.dueAt)],
);

export const apiKeys = sqliteTable('api_keys', {
  hash: text('hash').primaryKey(),
  tenantId: text('tenant_id').notNull(),
  createdAt: integer('created_at').notNull(),
});
