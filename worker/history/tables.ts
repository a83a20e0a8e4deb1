import { sql } from 'drizzle-orm';
import { index, integer, primaryKey, sqliteTable, text } from 'drizzle-orm/sqlite-core';
import type { AuditEntry } from '../../core/model/audit.ts';

export const runs = sqliteTable(
  'runs',
  {
    tenantId: text('tenant_id').notNull(),
    id: text('id').notNull(),
    revision: integer('revision').notNull(),
    job: text('job').notNull(),
    type: text('type').notNull(),
    kind: text('kind').notNull(),
    state: text('state').notNull(),
    /** For a run that has not started, the time at which it was queued. */
    startedAt: integer('started_at'),
    finishedAt: integer('finished_at'),
    /** The run as a list shows it, in JSON. */
    listed: text('listed').notNull(),
    startedBy: text('started_by').generatedAlwaysAs(sql`listed ->> 'trigger'`, { mode: 'virtual' }),
  },
  (table) => [
    primaryKey({ columns: [table.tenantId, table.id] }),
    index('runs_by_job').on(table.tenantId, table.job, table.id),
    index('runs_by_state').on(table.tenantId, table.state, table.id),
    index('runs_by_type').on(table.tenantId, table.type, table.id),
    index('runs_by_kind').on(table.tenantId, table.kind, table.id),
    index('runs_by_trigger').on(table.tenantId, table.startedBy, table.id),
    index('runs_by_start').on(table.tenantId, table.startedAt, table.id),
    index('runs_by_finish').on(table.tenantId, table.finishedAt, table.id),
  ],
);

/** An ended run's whole record with its log, in JSON. `entry` is null for a large record, which is stored in R2. */
export const runRecords = sqliteTable(
  'run_records',
  { tenantId: text('tenant_id').notNull(), id: text('id').notNull(), entry: text('entry') },
  (table) => [primaryKey({ columns: [table.tenantId, table.id] })],
);

export const auditEntries = sqliteTable(
  'audit_entries',
  {
    tenantId: text('tenant_id').notNull(),
    id: text('id').notNull(),
    at: integer('at').notNull(),
    actor: text('actor').notNull(),
    key: text('key'),
    kind: text('kind').$type<AuditEntry['kind']>().notNull(),
    outcome: text('outcome').$type<AuditEntry['outcome']>().notNull(),
    method: text('method').notNull(),
    path: text('path').notNull(),
    address: text('address'),
    details: text('details', { mode: 'json' }),
  },
  (table) => [
    primaryKey({ columns: [table.tenantId, table.id] }),
    index('audit_by_actor').on(table.tenantId, table.actor, table.id),
  ],
);
