import { z } from 'zod';
import type { JsonObject } from '../json.ts';
import { enumListFilter, pageQuery, timeFilter } from './filters.ts';

export const auditKinds = ['change', 'launch', 'download', 'sign-in', 'read'] as const;
export type AuditKind = (typeof auditKinds)[number];

export const auditOutcomes = ['done', 'failed', 'denied'] as const;

/** A request as the audit log records it before it is handled. */
export interface Action {
  id: string;
  kind: AuditKind;
  method: string;
  path: string;
  address?: string;
}

export interface AuditEntry extends Action {
  at: number;
  /** A member's address, a service account's name, or `(operator)`. */
  actor: string;
  key?: string;
  /** The name of the API key, which outlasts the key. A session has none. */
  keyName?: string;
  outcome: (typeof auditOutcomes)[number];
  details?: JsonObject;
}

export const auditFilter = z.strictObject({
  ...pageQuery.shape,
  actor: z.string().optional(),
  key: z.string().optional(),
  kind: enumListFilter(auditKinds),
  outcome: enumListFilter(auditOutcomes),
  /** Matches this path and every path below it. */
  path: z.string().max(2000).optional(),
  /** Matches any part of the path or the details, in either case. */
  search: z.string().max(200).optional(),
  after: timeFilter,
  before: timeFilter,
});
export type AuditFilter = z.infer<typeof auditFilter>;
