import { Layers } from 'lucide-react';
import type { Item } from '../../api/client.ts';
import { useFullList } from '../../api/queries.ts';
import { writeValue } from '../../ui/editor/describe-value.ts';
import type { ResourceType } from '../../ui/forms/resource-list.tsx';
import { humanize } from '../../ui/text/labels.ts';
import { PreferenceFields } from './preference-fields.tsx';

export const environments: ResourceType<Item<'GET /environments'>> = {
  collection: 'environments',
  useList: () => useFullList('GET /environments'),
  noun: 'environment',
  icon: Layers,
  minRole: 'editor',
  about: 'An environment is a named set of preferences that many jobs can share.',
  whenDeleted: 'Its preferences are deleted permanently.',
  initial: { preferences: {} },
  required: { preferences: {} },
  Form: () => <PreferenceFields />,
  columns: [
    {
      head: 'Preferences',
      className: 'grow half muted',
      cell: ({ definition }) =>
        Object.entries(definition.preferences)
          .map(([name, value]) => `${humanize(name)}: ${writeValue(value, true)}`)
          .join(', '),
    },
  ],
};
