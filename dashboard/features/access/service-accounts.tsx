import { Bot } from 'lucide-react';
import type { Item } from '../../api/client.ts';
import { useFullList } from '../../api/queries.ts';
import type { ResourceType } from '../../ui/forms/resource-list.tsx';
import { roleLabels } from '../../ui/roles.tsx';
import { findRevokedKeys } from './account-keys.ts';
import { connectionAccessText, RightsFields } from './rights-fields.tsx';

export const serviceAccounts: ResourceType<Item<'GET /service-accounts'>> = {
  collection: 'service-accounts',
  useList: () => useFullList('GET /service-accounts'),
  noun: 'service account',
  icon: Bot,
  minRole: 'admin',
  about:
    'A service account holds keys for outside systems, and limits what the jobs that run as it may read and write.',
  whenDeleted: 'The account and its rights are deleted permanently.',
  findCasualties: findRevokedKeys,
  initial: { role: 'operator' },
  Form: RightsFields,
  columns: [
    { head: 'Role', cell: ({ definition }) => roleLabels[definition.role] },
    {
      head: 'Connections',
      className: 'grow half muted hide-sm',
      cell: ({ definition }) => connectionAccessText(definition),
    },
  ],
};
