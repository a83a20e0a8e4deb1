import { z } from 'zod';
import { pageQuery } from '../../model/filters.ts';
import { instant, tenantSettings } from '../../model/tenant.ts';
import type { Routes } from '../route.ts';

const caller = 'operator';

export const operatorRoutes = {
  'POST /tenants': {
    summary: "Create a tenant and its owner's key",
    notes: 'A guardrail that is left out is unlimited.',
    caller,
    body: tenantSettings,
    status: [201],
    answer: 'NewTenant',
  },
  'GET /tenants': { summary: 'List tenants', caller, query: pageQuery, list: 'TenantSummary' },
  'GET /tenants/{id}': { summary: 'Get a tenant', caller, answer: 'Tenant' },
  'PATCH /tenants/{id}': {
    summary: "Change a tenant's name, guardrails, slots or limits",
    caller,
    body: tenantSettings.partial(),
    answer: 'Tenant',
  },
  'DELETE /tenants/{id}': { summary: 'Erase a tenant for good', caller },
  'GET /tenants/{id}/storage': { summary: 'Get the bytes that a tenant stores', caller, answer: 'Storage' },
  'POST /tenants/{id}/keys': { summary: "Create another owner's key", caller, status: [201], answer: 'OwnerKey' },
  'POST /tenants/{id}/restore': {
    summary: "Put a tenant's definitions and catalogue back as they were",
    notes:
      'Only on Cloudflare, and up to 30 days back. Give a time, or the `undo` of an earlier restore as `bookmark`.',
    caller,
    body: z.union([z.strictObject({ at: instant }), z.strictObject({ bookmark: z.string().min(1).max(200) })]),
    answer: 'Restored',
  },
  'POST /tenants/reseal': {
    summary: 'Put the credentials of a page of tenants under the current encryption key',
    caller,
    query: pageQuery,
    answer: 'Resealed',
  },
  'GET /operator/mailbox': { summary: 'Read the whole local mailbox', caller, query: pageQuery, answer: 'Mailbox' },
} as const satisfies Routes;

const file = 'text/plain';

export const monitoringRoutes = {
  'GET /health': {
    summary: 'Check the databases, the bucket and the objects',
    notes: 'The answer may be up to ten seconds old.',
    caller: 'anybody',
    status: [200, 503],
    answer: 'Health',
  },
  'GET /metrics': { summary: "Get the workspace's metrics for Prometheus", file },
  'GET /tenants/{id}/metrics': { summary: "Get a tenant's metrics for Prometheus", caller, file },
  'GET /operator/metrics': { summary: "Get the service's metrics for Prometheus", caller, file },
  'GET /operator/metrics/targets': {
    summary: 'List what Prometheus should scrape',
    notes: 'For `http_sd_configs`.',
    caller,
    answer: 'ScrapeTargets',
  },
} as const satisfies Routes;
