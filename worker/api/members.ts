import { z } from 'zod';
import { Fault } from '../../core/fault.ts';
import { emailAddress, member, serviceAccount } from '../../core/model/access.ts';
import { auditFilter } from '../../core/model/audit.ts';
import { pageQuery } from '../../core/model/filters.ts';
import { instantText } from '../../core/workflow/view.ts';
import { addMembership, joinedAmong, removeMembership, withdrawSeenInvitation } from '../directory/memberships.ts';
import { listAudit } from '../history/audit.ts';
import { invite } from '../sign-in/invitations.ts';
import { bodyOf, definitionResponse } from './body.ts';
import { type ApiContext, queryOf, router } from './context.ts';
import { listedDefinitionRoutes } from './definitions.ts';

const transfer = z.strictObject({ to: emailAddress });

function emailOf(c: ApiContext): string {
  const checked = emailAddress.safeParse(c.req.param('name'));
  if (!checked.success) throw new Fault('invalid-name', 'A member is named by an email address.', { status: 400 });
  return checked.data;
}

const memberRoutes = router()
  .get('/', async (c) => {
    const page = await c.var.tenant.members.list(queryOf(c, pageQuery));
    const joined = await joinedAmong(c.env, c.var.tenant.id);
    return c.json({ ...page, items: page.items.map((item) => ({ ...item, joined: joined.has(item.name) })) });
  })
  .get('/:name', async (c) => definitionResponse(c, await c.var.tenant.members.get(emailOf(c))))
  .put('/:name', async (c) => {
    const rights = await bodyOf(c, member);
    const { created } = await c.var.tenant.members.put(emailOf(c), rights);
    await addMembership(c.env, c.var.tenant.id, emailOf(c));
    if (rights.role === 'owner') await withdrawSeenInvitation(c.env, c.var.tenant.id, emailOf(c));
    return c.json(rights, created ? 201 : 200);
  })
  .delete('/:name', async (c) => {
    await c.var.tenant.members.remove(emailOf(c));
    await removeMembership(c.env, c.var.tenant.id, emailOf(c));
    return c.body(null, 204);
  })
  .post('/:name/invitation', async (c) => c.json(await invite(c.env, c.var.tenant, emailOf(c)), 201))
  .post('/:name/transfer', async (c) =>
    c.json(await c.var.tenant.members.transferJobs(emailOf(c), (await bodyOf(c, transfer)).to)),
  );

/** Who may act in the caller's tenant, and what they have done. */
export const peopleRoutes = router()
  .route('/members', memberRoutes)
  .route(
    '/service-accounts',
    listedDefinitionRoutes(serviceAccount, ({ serviceAccounts }) => serviceAccounts),
  )
  .get('/me', async (c) => {
    const { expiresAt, ...caller } = await c.var.tenant.access.caller();
    return c.json({ ...caller, expiresAt: instantText(expiresAt), tenant: c.var.tenant.id });
  })
  .post('/tenant/transfer', async (c) => {
    const { to } = await bodyOf(c, transfer);
    await withdrawSeenInvitation(c.env, c.var.tenant.id, to);
    await c.var.tenant.members.transferWorkspace(to);
    return c.body(null, 204);
  })
  .get('/audit', async (c) => {
    const filter = queryOf(c, auditFilter);
    await c.var.tenant.object().flushAudit();
    return Response.json(await listAudit(c.env, c.var.tenant.id, filter));
  });
