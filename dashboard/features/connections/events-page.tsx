import { Radar } from 'lucide-react';
import { unfinishedFileReadiness } from '../../../core/model/default-readiness.ts';
import type { EventDefinition, Readiness } from '../../../core/model/event.ts';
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

/** A file on an SFTP server is visible while it is being written, so there an Event waits by default. */
function useDefaultReadiness(connection: string | undefined): Readiness {
  const { data } = useFullList('GET /connections');
  const isSftp = data?.some(({ name, definition }) => name === connection && definition.type === 'sftp');
  return isSftp ? unfinishedFileReadiness : { type: 'at-once' };
}

function EventFields() {
  const { names, holdsTables } = useConnections('import');
  const { value: connection } = useField<string>('connection');
  const byDefault = useDefaultReadiness(connection);
  const { value: readiness, set } = useField<Partial<Readiness>>('readiness');
  const type = readiness?.type ?? byDefault.type;
  const initialValues = {
    'at-once': byDefault.type === 'at-once' ? undefined : { type: 'at-once' as const },
    stable: { type: 'stable', for: '1m' },
    marker: { type: 'marker', name: '_SUCCESS' },
    adobe: { type: 'adobe' },
  } as const;
  const defaultOption =
    byDefault.type === 'stable' ? [[undefined, `Default (unchanged for ${byDefault.for})`] as const] : [];
  const isPolled = connection !== 'inbox' || type !== 'at-once';
  return (
    <>
      <SelectField at="connection" label="Connection" options={toOptions(names.filter((name) => !holdsTables(name)))} />
      <TextField at="path" label="Path" required className="mono" placeholder="orders/*.csv" />
      <Select<Readiness['type'] | undefined>
        label="A file is ready"
        options={[...defaultOption, ...labelOptions(readinessLabels)]}
        value={readiness?.type ?? (defaultOption.length > 0 ? undefined : 'at-once')}
        onChange={(next) => set(next && initialValues[next])}
      />
      {readiness?.type === 'stable' && <TextField at={['readiness', 'for']} label="Unchanged for" required />}
      {type === 'marker' && (
        <TextField at={['readiness', 'name']} label="Marker file" required hint="{name} is the file's own name." />
      )}
      {isPolled && <TextField at="every" label="Check every" placeholder="1m" />}
    </>
  );
}

function Watched({ connection, path, readiness }: EventDefinition) {
  const { type } = useDefaultReadiness(connection);
  return (
    <>
      <div className="mono clip short" title={`${connection}: ${path}`}>
        {connection}: {path}
      </div>
      <div className="subtitle">{readinessLabels[readiness?.type ?? type]}</div>
    </>
  );
}

function EventState({ state, message, failingSince }: Item<'GET /events'>['status']) {
  if (state === 'starting') return <Badge>Starting</Badge>;
  if (state === 'watching') return <Badge tone="good">Watching</Badge>;
  return (
    <>
      <Badge tone="bad">Failing</Badge>{' '}
      {failingSince && (
        <small className="muted">
          since <Time at={failingSince} exact />
        </small>
      )}
      <div className="subtitle">
        <ServerMessage text={message!} />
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
    { head: 'Watches', className: 'hide-sm', cell: ({ definition }) => <Watched {...definition} /> },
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
