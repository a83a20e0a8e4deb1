import { Radar } from 'lucide-react';
import type { Readiness } from '../../../core/model/event.ts';
import type { Item } from '../../api/client.ts';
import { useConnections } from '../../api/connections.ts';
import { useFullList } from '../../api/queries.ts';
import { labelOptions, Select, SelectField, TextField, toOptions } from '../../ui/forms/fields.tsx';
import { useField } from '../../ui/forms/form-state.tsx';
import { NewButton, ResourceList, type ResourceType } from '../../ui/forms/resource-list.tsx';
import { ServerMessage } from '../../ui/links.tsx';
import { Page } from '../../ui/page.tsx';
import { Badge } from '../../ui/state.tsx';
import { Time } from '../../ui/time.tsx';

const readinessLabels: Record<Readiness['type'], string> = {
  'at-once': 'At once',
  stable: 'Once it stops changing',
  marker: 'Once a marker file is there',
  adobe: 'Once an Adobe feed is complete',
};

function EventFields() {
  const { names, holdsTables } = useConnections('import');
  const { value: { type = 'at-once' } = {}, set } = useField<Partial<Readiness>>('readiness');
  const initialValues = {
    'at-once': undefined,
    stable: { type: 'stable', for: '1m' },
    marker: { type: 'marker', name: '_SUCCESS' },
    adobe: { type: 'adobe' },
  } as const;
  const isPolled = useField<string>('connection').value !== 'inbox' || type !== 'at-once';
  return (
    <>
      <SelectField at="connection" label="Connection" options={toOptions(names.filter((name) => !holdsTables(name)))} />
      <TextField at="path" label="Path" required className="mono" placeholder="orders/*.csv" />
      <Select
        label="A file is ready"
        options={labelOptions(readinessLabels)}
        value={type}
        onChange={(next) => set(initialValues[next])}
      />
      {type === 'stable' && <TextField at={['readiness', 'for']} label="Unchanged for" required />}
      {type === 'marker' && (
        <TextField at={['readiness', 'name']} label="Marker file" required hint="{name} is the file's own name." />
      )}
      {isPolled && <TextField at="every" label="Check every" placeholder="1m" />}
    </>
  );
}

function EventState({ state, message, failingSince }: Item<'GET /events'>['status']) {
  if (state === 'starting') return <Badge>Starting</Badge>;
  if (state === 'watching') return <Badge tone="good">Watching</Badge>;
  return (
    <>
      <Badge tone="bad">Failing</Badge>
      <div className="subtitle">
        <ServerMessage text={message!} />{' '}
        {failingSince && (
          <>
            Since <Time at={failingSince} exact />.
          </>
        )}
      </div>
    </>
  );
}

const events: ResourceType<Item<'GET /events'>> = {
  collection: 'events',
  useList: () => useFullList('GET /events'),
  noun: 'Event',
  icon: Radar,
  minRole: 'editor',
  about: 'An Event watches for files and fires once for each new one. Use it as a trigger in the settings of a job.',
  whenDeleted: 'It stops watching, and forgets which files it has seen. The files stay.',
  initial: { connection: 'inbox', path: '' },
  Form: EventFields,
  columns: [
    {
      head: 'Watches',
      className: 'grow half muted mono hide-sm',
      cell: ({ definition: { connection, path } }) => `${connection}: ${path}`,
    },
    {
      head: 'Ready',
      className: 'hide-md',
      cell: ({ definition }) => readinessLabels[definition.readiness?.type ?? 'at-once'],
    },
    { head: 'State', className: 'grow half wrap', cell: ({ status }) => <EventState {...status} /> },
    {
      head: 'Last fired',
      cell: ({ status: { lastFiredAt, lastFile } }) => (
        <>
          <Time at={lastFiredAt} />
          <div className="subtitle clip short hide-sm" title={lastFile}>
            {lastFile}
          </div>
        </>
      ),
    },
  ],
};

export default function EventsPage() {
  return (
    <Page title="Events" actions={<NewButton resource={events} />}>
      <ResourceList resource={events} />
    </Page>
  );
}
