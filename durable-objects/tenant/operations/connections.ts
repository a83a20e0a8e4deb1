import { sql } from 'drizzle-orm';
import { Fault } from '../../../core/fault.ts';
import { sameJson } from '../../../core/json.ts';
import type { StoredConnection } from '../../../core/model/connection.ts';
import { jobReferences } from '../../../core/runs/references.ts';
import { withManualSources } from '../catalogue/manual-source.ts';
import { checkJob } from '../jobs/check.ts';
import { db } from '../store/database.ts';
import {
  definitionOperations,
  findConnectionRights,
  findDefinition,
  removeDefinition,
  saveDefinition,
} from '../store/definitions.ts';
import { getJob, liveDefinition } from '../store/jobs.ts';
import type { Transaction } from '../store/transaction.ts';
import { describeReferrers, findReferrers, type Referrer, rejectIfUsed } from '../store/uses.ts';
import { datasets } from '../tables/catalogue.ts';
import { pollEventsOn } from '../tasks/file-events.ts';

const effectiveJob = (tx: Transaction, name: string) => withManualSources(liveDefinition(getJob(tx, name)));

/** Finds the jobs that use a connection indirectly: an import with no `from` repeats a dataset's last manual import. */
function inheritingJobs(tx: Transaction, connection: string) {
  const isImportedFromIt = sql`${datasets.settings} ->> '$.manual.from.connection' = ${connection}`;
  const imported = db.select({ name: datasets.name }).from(datasets).where(isImportedFromIt).all();
  return imported
    .flatMap(({ name }) => findReferrers('dataset', name))
    .filter(
      ({ userNoun, userName }) =>
        userNoun === 'job' &&
        [...jobReferences(effectiveJob(tx, userName))].some(
          ({ noun, name }) => noun === 'connection' && name === connection,
        ),
    );
}

/** Returns the problems that the stored connection causes for one job, Event or usage warning that uses it. */
function connectionProblems(tx: Transaction, { userNoun, userName }: Referrer, connection: string): string[] {
  if (userNoun === 'job') {
    const { connections, rights } = checkJob(tx, userName, effectiveJob(tx, userName));
    return [...rights, ...connections].map(({ message }) => message);
  }
  const needed = userNoun === 'event' ? 'files' : 'nothing';
  return findConnectionRights(connection)?.holds === needed
    ? []
    : [`The connection "${connection}" is of another kind.`];
}

const capabilities = (name: string) => [findDefinition('connection', name)?.type, { ...findConnectionRights(name) }];

/** Like a deletion, a change is rejected if it removes something that a job or an Event needs. */
function putConnection(tx: Transaction, name: string, connection: StoredConnection) {
  const [before, oldCapabilities] = [findDefinition('connection', name), capabilities(name)];
  const saved = saveDefinition(tx, 'connection', name, connection);
  pollEventsOn(tx, name);
  if (!before || sameJson(oldCapabilities, capabilities(name))) return saved;

  const users = [...findReferrers('connection', name), ...inheritingJobs(tx, name)];
  saveDefinition(tx, 'connection', name, before);
  const oldProblems = users.map((user) => connectionProblems(tx, user, name));
  saveDefinition(tx, 'connection', name, connection);
  const newProblems = users.map((user, at) =>
    connectionProblems(tx, user, name).find((each) => !oldProblems[at]!.includes(each)),
  );
  const brokenUsers = users.filter((_, at) => newProblems[at] !== undefined);
  if (brokenUsers.length === 0) return saved;
  const message = `This change would stop ${describeReferrers(brokenUsers)}: ${newProblems.find(Boolean)} Change or delete what uses it first.`;
  throw new Fault('in-use', message, { status: 409 });
}

export const connectionOperations = {
  ...definitionOperations('connection'),
  put: putConnection,

  remove(tx: Transaction, name: string) {
    if (findDefinition('connection', name)) rejectIfUsed('connection', name, inheritingJobs(tx, name));
    removeDefinition('connection', name);
  },

  /** Stores re-encrypted secrets, unless the connection was saved meanwhile and so already uses the new key. */
  reseal(tx: Transaction, name: string, before: string, sealed: string) {
    const stored = findDefinition('connection', name);
    if (stored?.sealed === before) saveDefinition(tx, 'connection', name, { ...stored, sealed });
  },
};
