import { eq } from 'drizzle-orm';
import { requireConnection } from '../../../core/access/rights.ts';
import type { ApiResponse } from '../../../core/api/responses.ts';
import { invalidDefinition } from '../../../core/fault.ts';
import { type EventDefinition, firesOnUpload } from '../../../core/model/event.ts';
import { triggerSubjects } from '../../../core/model/trigger.ts';
import type { PageRequest } from '../../../core/page.ts';
import { compilePathPattern } from '../../../core/path-pattern.ts';
import type { FileArrival } from '../../../core/runs/task.ts';
import type { Cause } from '../../../core/workflow/state.ts';
import { formatInstant } from '../../../core/workflow/view.ts';
import { db, rowStore } from '../store/database.ts';
import {
  definitionOperations,
  findConnectionRights,
  findDefinition,
  getDefinition,
  removeDefinition,
  saveDefinition,
} from '../store/definitions.ts';
import { readFact, removeFact, writeFact } from '../store/settings.ts';
import { addTask, findTask, removeTask, wakeTask } from '../store/tasks.ts';
import type { Transaction } from '../store/transaction.ts';
import { findReferrers, recordUses } from '../store/uses.ts';
import { eventFiles } from '../tables/runs.ts';
import type { TaskRecord } from '../tables/work.ts';
import { signal } from './signals.ts';

const seen = rowStore(eventFiles, 'event', 'path', 'etag');

/** An Event watches for files. Its polling task is found by label, as a fixed id would reuse scratch storage. */
const findPollTask = (event: string) => findTask({ step: triggerSubjects.event(event) });

const announceChange = (tx: Transaction) => void tx.effects.changed.push(['settings', 'events']);

/** Fires an Event once for each path and etag. Files that are found together start one run. */
export function acceptArrivals(tx: Transaction, event: string, arrivals: FileArrival[]) {
  const fresh = arrivals.filter(({ path, etag }) => !seen.get({ event, path, etag }));
  for (const { path, etag } of fresh) seen.put({ event, path, etag });
  if (fresh.length === 0) return;
  writeFact(`fired:${event}`, { at: tx.now, path: fresh.at(-1)!.path });
  announceChange(tx);
  tx.emit({ type: 'files-arrived', event, files: fresh.map(({ path }) => path) });
}

/** Records the end of a poll in its task's record, which the caller saves. */
export function recordPoll(tx: Transaction, record: TaskRecord, failure: Cause | undefined) {
  if (!record.polled || record.waiting?.message !== failure?.message) announceChange(tx);
  record.waiting = failure;
  record.polled = { at: tx.now, failingSince: failure && (record.polled?.failingSince ?? tx.now) };
}

export function eventStatus(event: string): ApiResponse<'ListedEvent'>['status'] {
  const poll = findPollTask(event)?.record;
  const failure = poll?.failures ? poll.waiting : undefined;
  const fired = readFact(`fired:${event}`);
  return {
    state: failure ? 'failing' : poll && !poll.polled && !poll.checkpoint ? 'starting' : 'watching',
    reason: failure?.code,
    message: failure?.message,
    failingSince: formatInstant(poll?.polled?.failingSince),
    lastCheckedAt: formatInstant(poll?.polled?.at),
    lastFiredAt: formatInstant(fired?.at),
    lastFile: fired?.path,
  };
}

/** Makes the Events on a connection poll at once, so that their states follow a change to the connection. */
export function pollEventsOn(tx: Transaction, connection: string) {
  for (const { userNoun, userName } of findReferrers('connection', connection)) {
    const poll = userNoun === 'event' ? findPollTask(userName) : undefined;
    if (poll?.state === 'sleeping') wakeTask(tx, poll);
  }
}

function stopPolling(tx: Transaction, event: string) {
  const poll = findPollTask(event);
  if (poll) removeTask(tx, poll);
}

const watchedFilesKey = ({ connection, path, readiness }: EventDefinition) =>
  JSON.stringify([connection, path, readiness]);

function putEvent(tx: Transaction, name: string, event: EventDefinition) {
  if (tx.caller) requireConnection(tx.caller, 'use', event.connection);
  const rights = findConnectionRights(event.connection);
  if (rights?.holds !== 'files') {
    const message = rights
      ? `The connection "${event.connection}" holds no files.`
      : `There is no connection named "${event.connection}".`;
    throw invalidDefinition([{ path: ['connection'], message }]);
  }
  if (event.path.includes('${'))
    throw invalidDefinition([{ path: ['path'], message: 'An Event belongs to no run, so its path has no variables.' }]);
  const before = findDefinition('event', name);
  const poll = before && watchedFilesKey(before) === watchedFilesKey(event) ? findPollTask(name)?.record : undefined;
  stopPolling(tx, name);
  if (!firesOnUpload(event)) {
    // After an edit that watches the same files, polling continues from its checkpoint, so that no file is missed.
    const createdAt = poll?.work.kind === 'poll-event' ? poll.work.createdAt : tx.now;
    addTask(tx, {
      work: { kind: 'poll-event', name, event, createdAt },
      step: triggerSubjects.event(name),
      checkpoint: poll?.checkpoint,
    });
  }
  recordUses('event', name, [{ noun: 'connection', name: event.connection, role: 'uses' }]);
  announceChange(tx);
  return saveDefinition(tx, 'event', name, event);
}

const plainOperations = definitionOperations('event');

export const eventOperations = {
  ...plainOperations,
  put: putEvent,

  list(tx: Transaction, request: PageRequest) {
    const page = plainOperations.list(tx, request);
    return { ...page, items: page.items.map((item) => ({ ...item, status: eventStatus(item.name) })) };
  },

  remove(tx: Transaction, name: string) {
    removeDefinition('event', name);
    stopPolling(tx, name);
    db.delete(eventFiles).where(eq(eventFiles.event, name)).run();
    removeFact(`fired:${name}`);
    announceChange(tx);
  },

  /** Called when a file is put in the inbox. */
  fileArrived(tx: Transaction, arrival: FileArrival) {
    for (const { userNoun, userName } of findReferrers('connection', 'inbox')) {
      const event = userNoun === 'event' ? getDefinition('event', userName) : undefined;
      if (event && firesOnUpload(event) && compilePathPattern(event.path).match(arrival.path))
        acceptArrivals(tx, userName, [arrival]);
    }
    signal(tx, `inbox:${arrival.path}`);
  },
};
