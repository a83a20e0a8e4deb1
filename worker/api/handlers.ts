import type { Hono, MiddlewareHandler } from 'hono';
import type { z } from 'zod';
import { formatQuery, type Route, successStatuses } from '../../core/api/route.ts';
import type { RouteBody, RouteOptions, RouteParams, RouteQuery, RouteResponse } from '../../core/api/route-types.ts';
import { type Api, type RouteKey, routes } from '../../core/api/routes.ts';
import { Fault } from '../../core/fault.ts';
import type { FaultCode } from '../../core/fault-codes.ts';
import { defaultErrorMessage } from '../../core/model/error-messages.ts';
import { parse } from '../../core/model/parse.ts';
import { readBody, yamlResponse } from './body.ts';
import type { ApiContext, ApiEnv } from './context.ts';

/** A request after its route's schemas have validated it. */
export interface Input<Key extends RouteKey> {
  params: RouteParams<Key>;
  query: RouteQuery<Key>;
  options: RouteOptions<Key>;
  body: RouteBody<Key>;
}

type ReturnsResponse = { file: string } | { rawResponse: true };
type Output<Key extends RouteKey> = Api[Key] extends ReturnsResponse ? Response : RouteResponse<Key>;

export type Handlers = {
  [Key in RouteKey]?: (c: ApiContext, input: Input<Key>) => Output<Key> | Promise<Output<Key>>;
};

/** Sets the status of a route that responds 201 when it creates something, and 200 otherwise. */
export const setCreatedStatus = (c: ApiContext, isNew: boolean) => c.status(isNew ? 201 : 200);

export function readIdempotencyKey(c: ApiContext): string | undefined {
  const key = c.req.header('idempotency-key') || undefined;
  if (key && key.length > 255)
    throw new Fault('invalid-header', 'An Idempotency-Key has at most 255 characters.', { status: 400 });
  return key;
}

function parseParams(c: ApiContext, schemas: Record<string, z.ZodType> = {}) {
  const params: Record<string, unknown> = c.req.param();
  for (const part in schemas) {
    const { data, error } = schemas[part]!.safeParse(params[part], { error: defaultErrorMessage });
    if (error)
      throw new Fault(
        `invalid-${part}` as FaultCode,
        `"${params[part]}" is not a valid ${part}. ${error.issues[0]!.message}`,
        {
          status: 400,
        },
      );
    params[part] = data;
  }
  return params;
}

const otherParameters = (c: ApiContext, own: object) =>
  Object.fromEntries(Object.entries(c.req.query()).filter(([key]) => !Object.hasOwn(own, key)));

function toHonoHandler(route: Route, handler: (c: ApiContext, input: object) => unknown) {
  const [defaultStatus] = successStatuses(route);
  return async (c: ApiContext) => {
    const params = parseParams(c, route.params);
    const query = route.query && parse(route.query, c.req.query());
    const options = route.options?.fromQuery(otherParameters(c, route.query!.shape));
    const body = route.body && (await readBody(c, route.body, route.maxBytes));
    c.status(defaultStatus!);
    const result = await handler(c, { params, query, options, body });
    if (result instanceof Response) return result;
    if (defaultStatus === 204) return c.body(null);
    return route.query === formatQuery && query!.format === 'yaml' ? yamlResponse(c, result) : c.json(result);
  };
}

/** Converts `/files/{path}` to Hono's syntax. Only a parameter named `path` may contain slashes. */
export const toHonoPath = (path: string) =>
  path.replace(/\{(\w+)\}/g, (_, name: string) => (name === 'path' ? ':path{.+}' : `:${name}`));

/** Adds the handlers' routes to the router, each behind the guard for the access that it declares. */
export function mountRoutes(router: Hono<ApiEnv>, handlers: Handlers, guard: (route: Route) => MiddlewareHandler) {
  for (const [key, handler] of Object.entries(handlers)) {
    const route: Route = routes[key as RouteKey];
    const [method, path] = key.split(' ') as [string, string];
    router.on(method, toHonoPath(path), guard(route), toHonoHandler(route, handler as never));
  }
}
