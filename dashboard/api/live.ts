import { useEffect } from 'react';
import { requestTarget } from '../../client/typed-client.ts';
import type { Changes } from '../../core/changes.ts';
import { createStore } from '../lib/store.ts';
import { api } from './client.ts';
import { queryClient, refreshAll } from './queries.ts';

export const isOffline = createStore(false);

const refreshGapMs = 300;
const maxRetryMs = 15_000;
const pingMs = 30_000;

const sleep = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

/** Whether the changes make a cached query stale. The first argument is the query's key, such as `['jobs', 'Load']`. */
function isAffected(
  [area, name, part]: readonly unknown[],
  { runs, jobs, datasets, settings, lostDrafts }: Changes,
): boolean {
  const includesName = (names: Changes['runs']) =>
    names === 'all' || (typeof name === 'string' ? names.includes(name) : names.length > 0);
  if (area === 'runs') return includesName(runs);
  if (area === 'lost-drafts') return includesName(lostDrafts);
  const includesSetting = (setting: string) => settings === 'all' || settings.includes(setting);
  if (area === 'tenant' || area === 'storage') return includesSetting('tenant');
  if (area === 'events') return includesSetting('events');
  if ((area === 'jobs' || area === 'usage') && settings.length > 0) return true;
  // A job's status also depends on the jobs that trigger it.
  if (area === 'jobs') return part === 'status' ? jobs.length > 0 : includesName(jobs);
  if (area === 'datasets') return includesName(datasets);
  return ['usage', 'alerts', 'deliveries', 'mailbox'].includes(area as string) && jobs.length > 0;
}

/** Returns a function that refetches changed data. Batches run one at a time, so that requests cannot pile up. */
function createRefresher() {
  const waiting: Changes[] = [];
  let isBusy = false;
  return async (changes: Changes) => {
    waiting.push(changes);
    if (isBusy) return;
    isBusy = true;
    while (waiting.length > 0) {
      const batch = waiting.splice(0);
      const affected = {
        predicate: ({ queryKey }: { queryKey: readonly unknown[] }) => batch.some((each) => isAffected(queryKey, each)),
      };
      // Invalidating does not restart a query's first fetch, whose response may predate the change, so wait for it.
      await Promise.allSettled(
        queryClient
          .getQueryCache()
          .findAll({ ...affected, fetchStatus: 'fetching' })
          .map(({ promise }) => promise),
      );
      await queryClient.invalidateQueries(affected);
      await sleep(refreshGapMs);
    }
    isBusy = false;
  };
}

/** Listens for changes until the WebSocket closes. Returns true if the connection was ever established. */
async function listen(signal: AbortSignal, onChanges: (changes: Changes) => void): Promise<boolean> {
  const { ticket } = await api.call('POST /live/tickets');
  if (signal.aborted) return false;
  const socket = new WebSocket(location.origin.replace(/^http/, 'ws') + requestTarget('GET /live').url, [
    'millrace',
    ticket,
  ]);
  // A browser reports an error if a socket is closed while it is connecting.
  const close = (): void =>
    socket.readyState === socket.CONNECTING ? socket.addEventListener('open', close) : socket.close();
  let pingTimer: number | undefined;
  signal.addEventListener('abort', close);
  socket.onmessage = ({ data }) => data !== 'pong' && onChanges(JSON.parse(data));
  socket.onopen = () => {
    isOffline.set(false);
    onChanges({ runs: 'all', jobs: 'all', datasets: 'all', settings: 'all', lostDrafts: 'all' });
    pingTimer = window.setInterval(() => socket.send('ping'), pingMs);
  };
  await new Promise((resolve) => socket.addEventListener('close', resolve));
  clearInterval(pingTimer);
  signal.removeEventListener('abort', close);
  return pingTimer !== undefined;
}

async function stayConnected(signal: AbortSignal) {
  const onChanges = createRefresher();
  for (let failures = 0; !signal.aborted; await sleep(Math.min(500 * 2 ** failures, maxRetryMs))) {
    failures = (await listen(signal, onChanges).catch(() => false)) ? 0 : failures + 1;
    if (failures < 2 || signal.aborted) continue;
    // If the network blocks WebSockets, refetching after each failed attempt keeps the page up to date.
    isOffline.set(true);
    refreshAll();
  }
}

export function useLiveUpdates() {
  useEffect(() => {
    const stop = new AbortController();
    void stayConnected(stop.signal);
    return () => stop.abort();
  }, []);
}
