import { routes } from '../../core/api/routes.ts';
import { listAudit, listAuditActors } from '../history/audit.ts';
import type { Handlers } from './handlers.ts';

const routePattern = (key: string) => new RegExp(`^${key.replace('{path}', '.+').replace(/\{\w+\}/g, '[^/]+')}$`);

/** These routes read the audit log. */
export const auditHandlers = {
  async 'GET /audit'(c, { query }) {
    await c.var.tenant.object().flushAudit();
    const page = await listAudit(c.env, c.var.tenant.id, query);
    const summaries = Object.entries(routes).map(([key, { summary }]) => ({ pattern: routePattern(key), summary }));
    const summaryOf = (request: string) => summaries.find(({ pattern }) => pattern.test(request))?.summary;
    const items = page.items.map((entry) => ({ ...entry, summary: summaryOf(`${entry.method} ${entry.path}`) }));
    return { ...page, items };
  },
  async 'GET /audit/actors'(c, { query }) {
    await c.var.tenant.object().flushAudit();
    return listAuditActors(c.env, c.var.tenant.id, query);
  },
} satisfies Handlers;
