import { Layers } from 'lucide-react';
import type { Environment } from '../../core/model/preferences.ts';
import { PreferenceFields } from '../jobs/preference-fields.tsx';
import type { Kind } from './definitions.tsx';

export const environments: Kind<Environment> = {
  collection: 'environments',
  noun: 'environment',
  icon: Layers,
  about: 'An environment is a named set of preferences that many jobs can share.',
  starter: { preferences: {} },
  required: { preferences: {} },
  Form: () => <PreferenceFields />,
  columns: [
    {
      head: 'Preferences',
      className: 'grow half muted',
      cell: ({ definition }) =>
        Object.entries(definition.preferences)
          .map(([name, value]) => `${name}: ${typeof value === 'string' ? value : JSON.stringify(value)}`)
          .join(', '),
    },
  ],
};
