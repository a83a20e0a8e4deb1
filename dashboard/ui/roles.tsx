import type { ReactNode } from 'react';
import type { Role } from '../../core/model/access.ts';
import { useGet } from '../api/queries.ts';

/** Ordered from the least to the most privileged role. */
export const roleLabels: Record<Role, string> = {
  viewer: 'Viewer',
  operator: 'Operator',
  editor: 'Editor',
  admin: 'Admin',
  owner: 'Owner',
};

export const useMe = () => useGet('GET /me');

export function useHasRole(minRole: Role): boolean {
  const ranks = Object.keys(roleLabels);
  return ranks.indexOf(useMe().data?.role ?? '') >= ranks.indexOf(minRole);
}

/** The roles that the user may grant: their own, and those below it. */
export function useRoleOptions() {
  const options = Object.entries(roleLabels) as [Role, string][];
  const own = useMe().data?.role;
  return options.slice(0, options.findIndex(([role]) => role === own) + 1);
}

/** Hides controls that the user's role may not use. This is only cosmetic: the API enforces the role. */
export const RequireRole = ({ minRole, children }: { minRole: Role; children: ReactNode }) =>
  useHasRole(minRole) && children;
