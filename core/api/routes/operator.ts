import { pageQuery } from '../../model/filters.ts';
import { tenantSettings } from '../../model/tenant.ts';
import type { Routes } from '../route.ts';

const caller = 'operator';

export const operatorRoutes = {
  'GET /health': { summary: 'Check the service', caller: 'anybody', answer: 'Health' },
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
  'POST /tenants/reseal': {
    summary: 'Put the credentials of a page of tenants under the current encryption key',
    caller,
    query: pageQuery,
    answer: 'Resealed',
  },
  'GET /operator/mailbox': { summary: 'Read the whole local mailbox', caller, query: pageQuery, answer: 'Mailbox' },
} as const satisfies Routes;
