import { z } from 'zod';
import { pageQuery } from '../../model/filters.ts';
import { instant, tenantChanges, tenantSettings } from '../../model/tenant.ts';
import { read } from '../access-rules.ts';
import { ifMatchHeader, type Routes, route } from '../route.ts';

export const operatorRoutes = {
  'POST /tenants': route('operator-key', "Create a tenant and its owner's key", {
    notes: 'A guardrail that is left out is unlimited.',
    body: tenantSettings,
    status: [201],
    response: 'NewTenant',
  }),
  'GET /tenants': route('operator-key', 'List tenants', { query: pageQuery, list: 'TenantSummary' }),
  'GET /tenants/{id}': route('operator-key', 'Get a tenant', { response: 'Tenant' }),
  'PATCH /tenants/{id}': route('operator-key', "Change a tenant's name, time zone, guardrails, slots or limits", {
    notes: 'A field that is left out keeps its value, and `null` restores the default.',
    headers: ifMatchHeader,
    body: tenantChanges,
    response: 'Tenant',
  }),
  'DELETE /tenants/{id}': route('operator-key', 'Erase a tenant permanently'),
  'GET /tenants/{id}/storage': route('operator-key', "Get a tenant's storage use", { response: 'Storage' }),
  'POST /tenants/{id}/keys': route('operator-key', "Create another owner's key", {
    status: [201],
    response: 'OwnerKey',
  }),
  'POST /tenants/{id}/restore': route('operator-key', "Restore a tenant's earlier definitions and catalogue", {
    notes: 'Works only on Cloudflare, up to 30 days back. Send a time, or an earlier `undo` as `bookmark`.',
    body: z.union([z.strictObject({ at: instant }), z.strictObject({ bookmark: z.string().min(1).max(200) })]),
    response: 'Restored',
  }),
  'POST /tenants/reseal': route('operator-key', 'Re-encrypt a page of tenants with the current key', {
    query: pageQuery,
    response: 'Resealed',
  }),
  'GET /operator/mailbox': route('operator-key', 'Read the whole local mailbox', {
    query: pageQuery,
    response: 'Mailbox',
  }),
} satisfies Routes;

const file = 'text/plain';

export const monitoringRoutes = {
  'GET /health': route('public', 'Check the databases, the bucket and the Durable Objects', {
    notes: 'The result may be up to ten seconds old.',
    status: [200, 503],
    response: 'Health',
  }),
  'GET /metrics': route(read, "Get the workspace's metrics for Prometheus", { file }),
  'GET /tenants/{id}/metrics': route('operator-key', "Get a tenant's metrics for Prometheus", { file }),
  'GET /operator/metrics': route('operator-key', "Get the service's metrics for Prometheus", { file }),
  'GET /operator/metrics/targets': route('operator-key', 'List what Prometheus should scrape', {
    notes: "Use it in Prometheus's `http_sd_configs`.",
    response: 'ScrapeTargets',
  }),
} satisfies Routes;
