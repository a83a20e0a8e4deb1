import type { Env } from '../env.ts';
import { tenantPrefix } from '../tenant-store.ts';

/** The one place that knows which database holds a tenant's history. */
export const historyOf = (env: Env, _tenantId: string): D1Database => env.DB;

export const largeRecordKey = (tenantId: string, runId: string) => `${tenantPrefix(tenantId)}runs/${runId}.json`;
