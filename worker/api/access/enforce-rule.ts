import type { Next } from 'hono';
import type { Requirement } from '../../../core/access/rights.ts';
import type { AccessRule } from '../../../core/api/access-rules.ts';
import { basePath, type RouteRules } from '../../../core/api/route.ts';
import { Fault } from '../../../core/fault.ts';
import type { Action, AuditKind } from '../../../core/model/audit.ts';
import { newId } from '../../../durable-objects/ids.ts';
import type { Identity } from '../../directory/keys.ts';
import { actOnce } from '../act-once.ts';
import type { ApiContext } from '../context.ts';
import { problemResponse } from '../problem.ts';
import { runView } from '../runs.ts';
import { rejectionDelayMs } from './rejection-delay.ts';
import { TenantAccess } from './tenant-access.ts';

export type MemberRoute = RouteRules & { access: AccessRule };

export const auditAction = ({ req }: ApiContext, kind: AuditKind): Action => ({
  id: newId(),
  kind,
  method: req.method,
  path: req.path.slice(basePath.length, 2000),
  address: req.header('cf-connecting-ip'),
});

function requirementFor(
  c: ApiContext,
  { role, job, connection }: AccessRule,
  params: Record<string, string>,
): Requirement {
  const [right, name] = connection?.(params, c.req.query()) ?? [];
  return {
    role,
    job: job && (job === 'name' ? params.name : true),
    connection: right && name !== undefined ? [right, name] : undefined,
  };
}

/** Runs the handler under its access rule. The response is held back until the tenant has accepted the caller. */
export async function enforceRule(
  c: ApiContext,
  route: MemberRoute,
  { tenantId, key, expiresAt }: Identity,
  next: Next,
) {
  const rule = route.access;
  const params: Record<string, string> = c.req.param();
  const isRead = c.req.method === 'GET' || c.req.method === 'HEAD';
  const { audit = !isRead && 'change', check = isRead ? 'in-tenant-call' : 'first' } = rule;
  const action = audit ? auditAction(c, audit) : undefined;
  const access = new TenantAccess(c.env, tenantId, { key, expiresAt, need: requirementFor(c, rule, params), action });
  c.set('tenant', access.tenant);
  async function handle() {
    if (check === 'first') await access.check();
    const [checked] = await Promise.allSettled([check === 'parallel' && access.check(), next()]);
    if (checked.status === 'rejected') throw checked.reason;
    const { jobs } = await access.check();
    if (jobs && rule.job === 'run' && !jobs.includes((await runView(c, params.id!)).job))
      throw new Fault('not-found', `There is no run ${params.id}.`, { status: 404 });
  }
  try {
    // A repeat needs only a valid credential, since the first attempt may have changed the caller's own role.
    await actOnce(c, route, { credential: key, tenantId, verify: () => access.verifyCredential() }, handle);
  } catch (error) {
    if (c.finalized) await c.res.body?.cancel();
    // Otherwise Hono would copy the headers of the replaced response to the new one.
    c.res = undefined;
    c.res = problemResponse(error, c);
  }
  const { status } = c.res;
  const delayMs = status === 429 ? rejectionDelayMs(key, Date.now()) : 0;
  if (delayMs > 0) await scheduler.wait(delayMs);
  if (status === 403 || (action && access.caller && status >= 400 && status !== 429))
    await access.auditRejection(action ?? auditAction(c, 'read'), status);
}
