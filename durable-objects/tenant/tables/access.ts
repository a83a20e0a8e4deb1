import { index, integer, sqliteTable, text } from 'drizzle-orm/sqlite-core';
import type { Role } from '../../../core/model/access.ts';
import type { AuditEntry } from '../../../core/model/audit.ts';
import { json } from './columns.ts';

export interface KeyRecord {
  name: string;
  /** The most that it may do, however its holder is promoted. */
  role: Role;
  jobs?: string[];
  /** The key that made this one, and with which it ends. Absent if a signed-in person or the operator made it. */
  madeBy?: string;
  createdAt: number;
  expiresAt?: number;
  lastUsedAt?: number;
}

/** API keys, and the sessions of people who have come in. Whatever is not here opens nothing. */
export const credentials = sqliteTable(
  'credentials',
  {
    id: text('id').primaryKey(),
    kind: text('kind').$type<'key' | 'session'>().notNull(),
    holder: text('holder').notNull(),
    record: json<KeyRecord>('record'),
  },
  (table) => [index('credentials_by_holder').on(table.holder)],
);
export type Credential = typeof credentials.$inferSelect;

/** Entries on their way to the audit log. A later one with the same id amends the earlier. */
export const auditOutbox = sqliteTable('audit_outbox', {
  position: integer('position').primaryKey(),
  entry: json<AuditEntry>('entry'),
});
