import type { Context } from 'hono';
import type { Env } from '../env.ts';
import type { TenantClient } from '../tenant-client.ts';
import { tenantStore } from '../tenant-store.ts';

export interface ApiEnv {
  Bindings: Env;
  Variables: {
    /** The tenant that the request's key belongs to. Nothing else decides whose data a route sees. */
    tenant: TenantClient;
    /** Set by a route that needs no member but replies about a tenant, so that a kept reply is erased with it. */
    repliesAbout?: string;
    /** A body without a declared length, once it has been read. Hono keeps any other body itself. */
    chunkedText?: string;
  };
}
export type ApiContext = Context<ApiEnv>;

export const blobStore = (c: ApiContext) => tenantStore(c.env.BUCKET, c.var.tenant.id);
