import { Fault } from '../core/fault.ts';
import type { RunView } from '../core/runs/run.ts';
import type { Operations } from '../durable-objects/tenant/operations.ts';
import type { ChoreResult } from '../durable-objects/tenant/tables/work.ts';
import type { Reply } from '../durable-objects/tenant.ts';
import type { Env } from './env.ts';

type Remote<Operation> = Operation extends (tx: never, ...args: infer Args) => infer Result
  ? (...args: Args) => Promise<Result>
  : never;

interface Stub {
  call(area: string, name: string, args: unknown[]): Promise<Reply>;
  awaitRun(id: string, waitMs: number): Promise<RunView | undefined>;
  awaitChore(id: string, waitMs: number): Promise<ChoreResult | undefined>;
  flushHistory(): Promise<void>;
  revive(): Promise<void>;
}

/** The tenant's operations as asynchronous methods: `tenant.jobs.put(name, job)`. */
export type TenantClient = {
  [Area in keyof Operations]: { [Name in keyof Operations[Area]]: Remote<Operations[Area][Name]> };
} & {
  id: string;
  object(): Stub;
};

export function tenantClient(env: Env, id: string): TenantClient {
  // A stub is spoilt by any throw, so each call takes a new one.
  const object = () => env.TENANTS.getByName(id) as unknown as Stub;
  const area = (areaName: string) =>
    new Proxy(
      {},
      {
        get:
          (_, name: string) =>
          async (...args: unknown[]) => {
            const reply = await object().call(areaName, name, args);
            if ('fault' in reply) throw new Fault(reply.fault.code, reply.fault.message, reply.fault.details);
            return reply.value;
          },
      },
    );
  const own = { id, object };
  // `then` is no area, or the client would pass for a promise.
  return new Proxy(own, {
    get: (_, key: string) => (key in own || key === 'then' ? own[key as keyof typeof own] : area(key)),
  }) as TenantClient;
}
