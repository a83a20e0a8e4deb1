import type { Rights, Role } from '../../../core/model/access.ts';
import { useNames } from '../../api/queries.ts';
import { Checkbox, Choices, Select, toOptions } from '../../ui/forms/fields.tsx';
import { useField } from '../../ui/forms/form-state.tsx';
import { useRoleOptions } from '../../ui/roles.tsx';
import { pluralize } from '../../ui/text/numbers.ts';

const roleDescriptions: Record<Role, string> = {
  viewer: 'Looks at everything and downloads, but changes nothing.',
  operator: 'Also runs, retries, cancels, approves and deactivates jobs.',
  editor: 'Also changes datasets, projects and jobs.',
  admin: 'Also manages members, keys and connections.',
  owner: 'Also makes other owners, and may export or erase the workspace.',
};

const managesConnections = (role: Role) => role === 'admin' || role === 'owner';

export const connectionAccessText = ({ connections }: Rights) =>
  connections
    ? `Uses ${pluralize(connections.use?.length ?? 0, 'connection')}, exports to ${connections.export?.length ?? 0}`
    : 'All connections';

export function RightsFields() {
  const { value: rights = { role: 'viewer' }, set } = useField<Rights>();
  const { role, connections } = rights;
  const roleOptions = useRoleOptions();
  const options = toOptions(['inbox', 'exports', ...useNames('connections')]);
  return (
    <>
      <Select<Role>
        label="Role"
        full
        hint={roleDescriptions[role]}
        options={roleOptions}
        value={role}
        onChange={(next) =>
          set({ ...rights, role: next, connections: managesConnections(next) ? undefined : connections })
        }
      />
      {!managesConnections(role) && (
        <Checkbox
          label="Only some connections"
          checked={Boolean(connections)}
          onChange={(isChecked) => set({ ...rights, connections: isChecked ? { use: [], export: [] } : undefined })}
        />
      )}
      {connections &&
        (['use', 'export'] as const).map((right) => (
          <Choices
            key={right}
            multiple
            label={right === 'use' ? 'May use' : 'May export to'}
            options={options}
            chosen={connections[right] ?? []}
            onChange={(chosen) => set({ ...rights, connections: { ...connections, [right]: chosen } })}
          />
        ))}
    </>
  );
}
