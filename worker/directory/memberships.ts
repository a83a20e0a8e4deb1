import { and, eq, gt } from 'drizzle-orm';
import { drizzle } from 'drizzle-orm/d1';
import type { Env } from '../env.ts';
import { memberships, tenants } from './tables.ts';

const isMembership = (tenantId: string, email: string) =>
  and(eq(memberships.tenantId, tenantId), eq(memberships.email, email));

export async function addMembership(env: Env, tenantId: string, email: string) {
  await drizzle(env.DB).insert(memberships).values({ tenantId, email, joined: false }).onConflictDoNothing();
}

export async function removeMembership(env: Env, tenantId: string, email: string) {
  await drizzle(env.DB).delete(memberships).where(isMembership(tenantId, email));
}

export async function joinedEmails(env: Env, tenantId: string): Promise<string[]> {
  const rows = await drizzle(env.DB)
    .select({ email: memberships.email })
    .from(memberships)
    .where(and(eq(memberships.tenantId, tenantId), eq(memberships.joined, true)));
  return rows.map(({ email }) => email);
}

/** By address, whether each member has joined, and when their unused invitation ends. */
export async function joiningStates(env: Env, tenantId: string) {
  const rows = await drizzle(env.DB).select().from(memberships).where(eq(memberships.tenantId, tenantId));
  return new Map(
    rows.map(({ email, joined, invitation, invitedUntil }) => [
      email,
      { joined, invitedUntil: invitation ? new Date(invitedUntil!).toISOString() : undefined },
    ]),
  );
}

const tenantOfMembership = eq(tenants.id, memberships.tenantId);

/** Lists a user's tenants. Anybody could claim an unverified address, so that gets only tenants already joined. */
export const listUserTenants = (env: Env, { email, emailVerified }: { email: string; emailVerified: boolean }) =>
  drizzle(env.DB)
    .select({ id: tenants.id, name: tenants.name, joined: memberships.joined })
    .from(memberships)
    .innerJoin(tenants, tenantOfMembership)
    .where(and(eq(memberships.email, email), emailVerified ? undefined : eq(memberships.joined, true)))
    .orderBy(tenants.name);

export async function markJoined(env: Env, tenantId: string, email: string) {
  await drizzle(env.DB)
    .update(memberships)
    .set({ joined: true, invitation: null })
    .where(isMembership(tenantId, email));
}

/** Replaces any earlier invitation. Returns false if the member has already joined. */
export async function setInvitation(
  env: Env,
  tenantId: string,
  email: string,
  { hash, until, mailed }: { hash: string; until: number; mailed: boolean },
) {
  const invitation = { invitation: hash, invitedUntil: until, mailed };
  const changed = await drizzle(env.DB)
    .insert(memberships)
    .values({ tenantId, email, joined: false, ...invitation })
    .onConflictDoUpdate({
      target: [memberships.email, memberships.tenantId],
      set: invitation,
      setWhere: eq(memberships.joined, false),
    })
    .returning({ email: memberships.email });
  return changed.length > 0;
}

/** An admin may have seen a link that was not emailed, and must not be able to use it to join as an owner. */
export async function revokeUnmailedInvitation(env: Env, tenantId: string, email: string) {
  await drizzle(env.DB)
    .update(memberships)
    .set({ invitation: null })
    .where(and(isMembership(tenantId, email), eq(memberships.mailed, false)));
}

export const findInvitation = (env: Env, hash: string) =>
  drizzle(env.DB)
    .select({ email: memberships.email, mailed: memberships.mailed, tenant: { id: tenants.id, name: tenants.name } })
    .from(memberships)
    .innerJoin(tenants, tenantOfMembership)
    .where(and(eq(memberships.invitation, hash), gt(memberships.invitedUntil, Date.now())))
    .get();
