import { Link } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import type { AuditKind } from '../../../core/model/audit.ts';
import type { Item } from '../../api/client.ts';
import { useFullList, usePagedList } from '../../api/queries.ts';
import { useDebounced } from '../../lib/use-debounced.ts';
import { NoMatch } from '../../ui/feedback.tsx';
import { ClearFilters, Filter, spanOptions, TextFilter, timeFromNow, useUrlParams } from '../../ui/filters.tsx';
import { RunLink } from '../../ui/links.tsx';
import { Card } from '../../ui/page.tsx';
import { QueryTable } from '../../ui/query-table.tsx';
import { Badge } from '../../ui/state.tsx';
import { Time } from '../../ui/time.tsx';
import { describeDetails } from './audit-details.ts';

const kinds: Record<AuditKind, string> = {
  change: 'Change',
  launch: 'Launch',
  download: 'Download',
  'sign-in': 'Sign-in',
  read: 'Read',
};
const outcomes = { done: 'Done', failed: 'Failed', denied: 'Denied' };
const tones = { done: 'plain', failed: 'warn', denied: 'bad' } as const;

type Entry = Item<'GET /audit'>;

const KeyLink = ({ id, children }: { id: string; children: ReactNode }) => (
  <Link to="/settings" search={{ tab: 'audit', key: id }} className="link">
    {children}
  </Link>
);

function Request({ entry: { summary, method, path, details } }: { entry: Entry }) {
  const { run, key } = (details ?? {}) as { run?: string; key?: string };
  const changedKey = key ?? /^\/keys\/(.+)/.exec(path)?.[1];
  return (
    <>
      {summary ?? method} <span className="mono muted">{path}</span>
      <div className="subtitle">
        {describeDetails(details).join(' · ')}{' '}
        {run && (
          <RunLink id={run} className="link">
            View run
          </RunLink>
        )}{' '}
        {changedKey && <KeyLink id={changedKey}>What this key did</KeyLink>}
      </div>
    </>
  );
}

function Actor({ entry: { actor, key, address }, keyNames }: { entry: Entry; keyNames: Map<string, string> }) {
  const keyName = keyNames.get(key ?? '');
  const from = address && `from ${address}`;
  return (
    <>
      {keyName ? <KeyLink id={key!}>The key "{keyName}"</KeyLink> : actor}
      <div className="subtitle">{[keyName && `of ${actor}`, from].filter(Boolean).join(', ')}</div>
    </>
  );
}

export function AuditTab() {
  const [{ q, actor, key, kind, outcome, since }] = useUrlParams();
  const entries = usePagedList('GET /audit', {
    query: { search: useDebounced(q), actor, key, kind, outcome, after: timeFromNow(since, -1) },
  });
  const actors = useFullList('GET /audit/actors').data ?? [];
  // A revoked key is named only by its entries, and an entry of an earlier release only by the list of keys.
  const keys = [
    ...(useFullList('GET /keys').data ?? []),
    ...(entries.data ?? []).flatMap((each) =>
      each.keyName ? { id: each.key!, name: each.keyName, holder: each.actor } : [],
    ),
  ];
  const keyNames = new Map(keys.map(({ id, name }) => [id, name]));
  const keyOptions = {
    ...(key && { [key]: 'A revoked key' }),
    ...Object.fromEntries(keys.map(({ id, name, holder }) => [id, `${name} (${holder})`])),
  };
  return (
    <>
      <div className="row">
        <TextFilter label="Filter by name or path" />
        <Filter name="actor" label="Who" options={Object.fromEntries(actors.map(({ name }) => [name, name]))} />
        {Object.keys(keyOptions).length > 0 && <Filter name="key" label="Key" options={keyOptions} />}
        <Filter name="kind" label="Kind" options={kinds} multiple />
        <Filter name="outcome" label="Outcome" options={outcomes} multiple />
        <Filter name="since" label="When" options={spanOptions('Last')} />
        <ClearFilters names={['q', 'actor', 'key', 'kind', 'outcome', 'since']} />
      </div>
      <Card>
        <QueryTable
          query={entries}
          empty={<NoMatch what="entries" />}
          withoutCard
          label="Audit log"
          getKey={({ id }) => id}
          columns={[
            {
              head: 'What',
              className: 'grow wrap',
              cell: (entry) => (
                <>
                  <Request entry={entry} />
                  <div className="show-sm">
                    <div>
                      <Actor entry={entry} keyNames={keyNames} />
                    </div>
                  </div>
                </>
              ),
            },
            { head: 'Who', className: 'hide-sm', cell: (entry) => <Actor entry={entry} keyNames={keyNames} /> },
            { head: 'Kind', className: 'muted hide-md', cell: (entry) => kinds[entry.kind] },
            {
              head: 'Outcome',
              className: 'number',
              cell: ({ outcome, at }) => (
                <>
                  <Badge tone={tones[outcome]}>{outcomes[outcome]}</Badge>
                  <div className="subtitle">
                    <Time at={at} exact />
                  </div>
                </>
              ),
            },
          ]}
        />
      </Card>
    </>
  );
}
