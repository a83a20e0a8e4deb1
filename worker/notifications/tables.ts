import { index, integer, sqliteTable, text } from 'drizzle-orm/sqlite-core';
import type { EmailMessage } from '../../core/model/message.ts';

/** The one key or member in a workspace who may see an email's link. `id` is a key's id or a member's address. */
export interface LinkReader {
  id: string;
  name: string;
}

export const mailbox = sqliteTable(
  'mailbox',
  {
    id: integer('id').primaryKey({ autoIncrement: true }),
    /** Null for mail that concerns a person and no tenant. */
    tenantId: text('tenant_id'),
    at: integer('at').notNull(),
    mail: text('mail', { mode: 'json' }).$type<EmailMessage & { linkReader?: LinkReader }>().notNull(),
  },
  (table) => [index('mailbox_by_tenant').on(table.tenantId, table.id)],
);
