import { index, integer, sqliteTable, text } from 'drizzle-orm/sqlite-core';
import type { Channel, DeliveryState } from '../../../core/model/delivery.ts';
import type { Notice } from '../../../core/notifications/notice.ts';
import type { Cause } from '../../../core/workflow/state.ts';
import { json } from './columns.ts';

interface DeliveryRecord {
  channel: Channel;
  to: string;
  notice: Notice;
  /** Where it stands, in words. */
  status: Cause;
  attempts: ({ at: number } & Cause)[];
  /** Attempts since it was last queued. */
  tries: number;
}

export const deliveries = sqliteTable(
  'deliveries',
  {
    id: text('id').primaryKey(),
    job: text('job'),
    runId: text('run_id'),
    state: text('state').$type<DeliveryState>().notNull(),
    destination: text('destination').notNull(),
    /** Null unless it is pending. */
    dueAt: integer('due_at'),
    record: json<DeliveryRecord>('record'),
  },
  (table) => [index('deliveries_by_due_time').on(table.destination, table.dueAt)],
);
export type Delivery = typeof deliveries.$inferSelect;

/** A connection, or all of email. Each takes one message at a time. */
export const destinations = sqliteTable('destinations', {
  key: text('key').primaryKey(),
  notBefore: integer('not_before').notNull(),
  /** Tells the saving of the connection whose endpoint answered 410. */
  disabledAs: text('disabled_as'),
});
