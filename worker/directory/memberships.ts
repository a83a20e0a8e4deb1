import { and, eq } from 'drizzle-orm';
import { drizzle } from 'drizzle-orm/d1';
import type { Env } from '../env.ts';
import { memberships } from './tables.ts';

const isMembership = (tenantId: string, email: string) =>
  and(eq(memberships.tenantId, tenantId), eq(memberships.email, email));

export async function addMembership(env: Env, tenantId: string, email: string) {
  await drizzle(env.DB).insert(memberships).values({ tenantId, email, joined: false }).onConflictDoNothing();
}

export async function removeMembership(env: Env, tenantId: string, email: string) {
  await drizzle(env.DB).delete(memberships).where(isMembership(tenantId, email));
}

export async function joinedAmong(env: Env, tenantId: string): Promise<Set<string>> {
  const rows = await drizzle(env.DB)
    .select({ email: memberships.email })
    .from(memberships)
    .where(and(eq(memberships.tenantId, tenantId), eq(memberships.joined, true)));
  return new Set(rows.map(({ email }) => email));
}
