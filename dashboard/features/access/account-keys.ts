import { api, listAll } from '../../api/client.ts';
import type { Casualties } from '../../ui/forms/delete-resource.tsx';
import { pluralize } from '../../ui/text/numbers.ts';

/** Names the keys that stop working when a service account is deleted: its own, and those that were made with them. */
export async function findRevokedKeys(account: string): Promise<Casualties | undefined> {
  const [keys, me] = await Promise.all([listAll('GET /keys'), api.call('GET /me')]);
  const revoked = new Set(keys.filter(({ holder }) => holder === account));
  // Iterating over a set also visits what is added meanwhile.
  for (const { id } of revoked) for (const key of keys) if (key.madeBy === id) revoked.add(key);
  if (revoked.size === 0) return undefined;
  return {
    heading: `${pluralize(revoked.size, 'key')} will stop working at once`,
    names: [...revoked].map(({ id, name, holder }) => {
      const origin = holder === account ? '' : ` (held by ${holder}, and made with one of these keys)`;
      return name + origin + (id === me.key ? '. You are signed in with this key, and will be signed out.' : '');
    }),
  };
}
