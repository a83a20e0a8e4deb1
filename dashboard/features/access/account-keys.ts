import { api } from '../../api/client.ts';
import { isNotFound } from '../../api/errors.ts';
import type { Casualties } from '../../ui/forms/delete-resource.tsx';
import { pluralize } from '../../ui/text/numbers.ts';

/** Names the keys that stop working when a service account is deleted: its own, and those that were made with them. */
export async function findRevokedKeys(account: string): Promise<Casualties | undefined> {
  // After a deletion whose response was lost, the account is gone, and repeating the deletion gets that response.
  const keys = await api.call('GET /service-accounts/{name}/keys', { name: account }).then(
    ({ items }) => items,
    (error) => (isNotFound(error) ? [] : Promise.reject(error)),
  );
  if (keys.length === 0) return undefined;
  const me = await api.call('GET /me');
  return {
    heading: `${pluralize(keys.length, 'key')} will stop working at once`,
    names: keys.map(({ id, name, holder }) => {
      const origin = holder === account ? '' : ` (held by ${holder}, and made with one of these keys)`;
      return name + origin + (id === me.key ? '. You are signed in with this key, and will be signed out.' : '');
    }),
  };
}
