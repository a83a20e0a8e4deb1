import type { RouteBody, RouteQuery, RouteResponse } from '../../core/api/route-types.ts';
import type { RouteKey } from '../../core/api/routes.ts';
import type { Precondition } from '../../durable-objects/tenant/store/preconditions.ts';
import type { TenantClient } from '../tenant-client.ts';
import type { ApiContext } from './context.ts';
import { type Handlers, setCreatedStatus } from './handlers.ts';
import { readPrecondition, tagged } from './preconditions.ts';

type Keys<Path extends string> = RouteKey & (`GET ${Path}` | `${'GET' | 'PUT' | 'DELETE'} ${Path}/{name}`);

interface Definitions<Path extends string> {
  list(query: RouteQuery<RouteKey & `GET ${Path}`>): Promise<RouteResponse<RouteKey & `GET ${Path}`>>;
  get(name: string): Promise<RouteResponse<RouteKey & `GET ${Path}/{name}`>>;
  put(
    name: string,
    definition: RouteBody<RouteKey & `PUT ${Path}/{name}`>,
    precondition?: Precondition,
  ): Promise<{ created: boolean }>;
  remove(name: string): Promise<void>;
}

/** Returns the list, get, put and delete handlers of a named definition. A `PUT` returns the definition it saved. */
export function definitionHandlers<Path extends string>(
  path: Path,
  selectOperations: (tenant: TenantClient, c: ApiContext) => Definitions<NoInfer<Path>>,
) {
  const operations = (c: ApiContext) => selectOperations(c.var.tenant, c);
  type Handler = (c: ApiContext, input: { params: { name: string }; query: never; body: never }) => unknown;
  const handlers: Record<string, Handler> = {
    [`GET ${path}`]: (c, { query }) => operations(c).list(query),
    [`GET ${path}/{name}`]: async (c, { params }) => tagged(c, await operations(c).get(params.name)),
    async [`PUT ${path}/{name}`](c, { params, body }) {
      setCreatedStatus(c, (await operations(c).put(params.name, body, readPrecondition(c))).created);
      return body;
    },
    [`DELETE ${path}/{name}`]: (c, { params }) => operations(c).remove(params.name),
  };
  return handlers as unknown as Required<Pick<Handlers, Keys<Path>>>;
}
