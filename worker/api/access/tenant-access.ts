import type { Caller } from '../../../core/model/access.ts';
import type { Action } from '../../../core/model/audit.ts';
import { logEvent } from '../../../durable-objects/service-log.ts';
import type { CallAuth } from '../../../durable-objects/tenant/access/authorize.ts';
import type { Env } from '../../env.ts';
import { type ClientAuth, type TenantClient, tenantClient } from '../../tenant-client.ts';

/** One request's access to a tenant. Each call carries the credentials, and the first accepted call is audited. */
export class TenantAccess implements ClientAuth {
  readonly tenant: TenantClient;
  /** Set once the tenant has accepted a call. */
  caller: Caller | undefined;
  readonly #env: Env;
  readonly #credentials: CallAuth;
  #calls = 0;

  constructor(env: Env, tenantId: string, pass: CallAuth) {
    this.#env = env;
    this.#credentials = pass;
    this.tenant = tenantClient(env, tenantId, this);
  }

  credentials(): CallAuth {
    return { ...this.#credentials, isFirst: this.#calls++ === 0, isAudited: this.caller !== undefined };
  }

  onAuthorized(caller: Caller) {
    this.caller = caller;
  }

  async check(): Promise<Caller> {
    return this.caller ?? this.tenant.access.caller();
  }

  /** Throws unless the key or session is valid and within its rate limit. No right is checked, and nothing audited. */
  async verifyCredential() {
    const pass: CallAuth = { ...this.credentials(), need: { role: 'viewer', job: true }, action: undefined };
    await tenantClient(this.#env, this.tenant.id, { credentials: () => pass, onAuthorized() {} }).access.caller();
  }

  /** Audits a change that failed, or any request that was denied. */
  async auditRejection(action: Action, status: number) {
    await tenantClient(this.#env, this.tenant.id)
      .access.auditRejection({ ...this.#credentials, action }, status)
      .catch((error) => logEvent('warn', 'audit-failed', { error }));
  }
}
