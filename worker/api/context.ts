import { type Context, Hono } from 'hono';
import type { z } from 'zod';
import { Fault } from '../../core/fault.ts';
import { name } from '../../core/model/name.ts';
import { parse } from '../../core/model/parse.ts';
import type { Env } from '../env.ts';
import type { TenantClient } from '../tenant-client.ts';
import { tenantStore } from '../tenant-store.ts';

export interface ApiEnv {
  Bindings: Env;
  /** The tenant that the request's key belongs to. Nothing else decides whose things a route sees. */
  Variables: { tenant: TenantClient };
}
export type ApiContext = Context<ApiEnv>;

export const router = () => new Hono<ApiEnv>();

export const storeOf = (c: ApiContext) => tenantStore(c.env.BUCKET, c.var.tenant.id);

export const queryOf = <Schema extends z.ZodType>(c: ApiContext, schema: Schema) => parse(schema, c.req.query());

/** The route's `:name`, for a thing that is being created. */
export function newName(c: ApiContext): string {
  const checked = name.safeParse(c.req.param('name'));
  if (!checked.success) throw new Fault('invalid-name', checked.error.issues[0]!.message, { status: 400 });
  return checked.data;
}
