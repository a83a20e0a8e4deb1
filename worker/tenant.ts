import { TenantObject } from '../durable-objects/tenant.ts';
import { registerDueTime } from './directory/tenants.ts';
import type { Env } from './env.ts';
import { archiveRuns } from './history/archive.ts';
import { archiveAudit } from './history/audit.ts';
import { dispatch, standbyOf } from './tasks/queue.ts';

export class Tenant extends TenantObject<Env> {
  constructor(state: DurableObjectState, env: Env) {
    super(state, env, {
      publicUrl: env.PUBLIC_URL,
      logsRuns: env.LOG_LEVEL === 'info',
      dispatch: (messages) => dispatch(env, messages),
      keepUp: (runner) => standbyOf(env, runner).keepUp(),
      archive: (tenantId, entries) => archiveRuns(env, tenantId, entries),
      archiveAudit: (tenantId, entries) => archiveAudit(env, tenantId, entries),
      register: (tenantId, dueAt) => registerDueTime(env, tenantId, dueAt),
    });
  }
}
