import { Fault } from '../../core/fault.ts';
import { editableTenantSettings } from '../../core/model/editable-settings.ts';
import type { Deactivation } from '../../core/model/tenant.ts';
import { mailTransport } from '../notifications/mail.ts';
import { readMailbox } from '../notifications/mailbox.ts';
import { measureStorage } from '../storage-limit.ts';
import type { ApiContext } from './context.ts';
import type { Handlers } from './handlers.ts';
import { readPrecondition, tagged } from './preconditions.ts';

async function setActivity(c: ApiContext, deactivation: Deactivation | undefined) {
  await c.var.tenant.tenant.setActivity(deactivation);
  return c.var.tenant.tenant.describe();
}

const mailboxPage = async (...args: Parameters<typeof readMailbox>) => ({
  transport: mailTransport(args[0]),
  ...(await readMailbox(...args)),
});

/** These routes cover the workspace's settings, usage and notifications. */
export const workspaceHandlers = {
  'GET /tenant': async (c) => tagged(c, await c.var.tenant.tenant.describe(), editableTenantSettings),
  'PATCH /tenant'(c, { body: { timeZone, ...rest } }) {
    const [reserved] = Object.keys(rest);
    if (reserved) throw new Fault('forbidden', `Only the operator may change "${reserved}".`, { status: 403 });
    return c.var.tenant.tenant.change(timeZone ? { timeZone } : {}, readPrecondition(c));
  },
  'POST /tenant/deactivate': (c, { body }) => setActivity(c, body),
  'POST /tenant/reactivate': (c) => setActivity(c, undefined),
  'GET /storage': (c) => measureStorage(c.env, c.var.tenant),
  'GET /usage': (c) => c.var.tenant.tenant.usage(),
  'GET /usage/time': (c, { query }) => c.var.tenant.tenant.timeUsage(query.month),
  'GET /usage/forecast': (c) => c.var.tenant.tenant.forecast(),
  'GET /deliveries': (c, { query }) => c.var.tenant.deliveries.list(query),
  'POST /deliveries/{id}/retry': (c, { params }) => c.var.tenant.deliveries.retry(params.id),
  'GET /usage/notifications': async (c) => tagged(c, await c.var.tenant.usageNotifications.get()),
  'PUT /usage/notifications': (c, { body }) => c.var.tenant.usageNotifications.put(body, readPrecondition(c)),
  async 'GET /mailbox'(c, { query }) {
    const { key, name } = await c.var.tenant.access.caller();
    // A key may have fewer rights than its holder, so it does not read what its holder may.
    const reader = c.req.header('authorization') ? key : name;
    return mailboxPage(c.env, { tenantId: c.var.tenant.id, reader }, query);
  },
  'GET /operator/mailbox': (c, { query }) => mailboxPage(c.env, 'all', query),
} satisfies Handlers;
