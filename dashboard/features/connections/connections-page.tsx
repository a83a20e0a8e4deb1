import { Plug, PlugZap } from 'lucide-react';
import type { Connection } from '../../../core/model/connection.ts';
import { api, type Item } from '../../api/client.ts';
import { useFullList } from '../../api/queries.ts';
import type { Listed } from '../../api/response-types.ts';
import { Button } from '../../ui/button.tsx';
import { useField } from '../../ui/forms/form-state.tsx';
import { NewButton, ResourceList, type ResourceType } from '../../ui/forms/resource-list.tsx';
import { ServerMessage } from '../../ui/links.tsx';
import { Page } from '../../ui/page.tsx';
import { Badge } from '../../ui/state.tsx';
import { useOnce } from '../../ui/use-action.ts';
import { ConnectionFields, connectionTypes } from './connection-fields.tsx';

function TestButton() {
  const { name, definition } = useField<Listed<Connection>>().value!;
  const test = useOnce({
    mutationFn: (body: Connection) => api.call('POST /connections/{name}/test', { name: name || 'new', body }),
  });
  const outcome = test.variables === definition ? (test.error ?? test.data) : undefined;
  return (
    <>
      <Button icon={PlugZap} busy={test.isPending} onClick={() => test.mutate(definition)}>
        Test
      </Button>
      <p className="grow outcome" role="status" data-tone={test.error ? 'bad' : 'good'}>
        {outcome && <ServerMessage text={outcome.message} />}
      </p>
    </>
  );
}

function connectionAddress(connection: Connection) {
  if ('host' in connection)
    return 'database' in connection ? `${connection.host}/${connection.database}` : connection.host;
  return 'url' in connection ? connection.url : 'bucket' in connection && connection.bucket;
}

const connections: ResourceType<Item<'GET /connections'>> = {
  collection: 'connections',
  useList: () => useFullList('GET /connections'),
  noun: 'connection',
  icon: Plug,
  minRole: 'admin',
  about:
    'A connection is a bucket, server, database or chat channel, with its credentials. Secrets are encrypted and never shown again. The connections inbox and exports are built in.',
  whenDeleted: 'Its settings and saved secrets are deleted permanently. Imported data stays.',
  initial: { type: 's3', bucket: '' },
  Form: ConnectionFields,
  aside: <TestButton />,
  columns: [
    { head: 'Type', cell: ({ definition }) => connectionTypes[definition.type] },
    {
      head: 'Address',
      className: 'grow half muted mono hide-sm',
      cell: ({ definition }) => connectionAddress(definition),
    },
    {
      head: 'Allows',
      className: 'hide-sm',
      cell: ({ rights }) => (
        <span className="line">
          {rights.import && <Badge>Import</Badge>}
          {rights.export && <Badge tone="busy">Export</Badge>}
        </span>
      ),
    },
  ],
};

export default function ConnectionsPage() {
  return (
    <Page title="Connections" actions={<NewButton resource={connections} />}>
      <ResourceList resource={connections} />
    </Page>
  );
}
