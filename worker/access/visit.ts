import type { Caller } from '../../core/model/access.ts';
import type { Action } from '../../core/model/audit.ts';
import { logEvent } from '../../durable-objects/service-log.ts';
import type { Pass } from '../../durable-objects/tenant/access/pass.ts';
import type { Env } from '../env.ts';
import { type Bearer, type TenantClient, tenantClient } from '../tenant-client.ts';

/** One request's dealings with a tenant. Each call shows the pass, and the first that gets through is audited. */
export class Visit implements Bearer {
  readonly tenant: TenantClient;
  /** Set once the tenant has let a call through. */
  caller: Caller | undefined;
  readonly #env: Env;
  readonly #pass: Pass;
  #calls = 0;

  constructor(env: Env, tenantId: string, pass: Pass) {
    this.#env = env;
    this.#pass = pass;
    this.tenant = tenantClient(env, tenantId, this);
  }

  show(): Pass {
    return { ...this.#pass, isFirst: this.#calls++ === 0, isAudited: this.caller !== undefined };
  }

  admitted(caller: Caller) {
    this.caller = caller;
  }

  async check(): Promise<Caller> {
    return this.caller ?? this.tenant.access.caller();
  }

  /** A change that was refused, or anything that was denied. */
  async auditRefusal(action: Action, status: number) {
    await tenantClient(this.#env, this.tenant.id)
      .access.auditRefusal({ ...this.#pass, action }, status)
      .catch((error) => logEvent('warn', 'audit-failed', { error }));
  }
}
