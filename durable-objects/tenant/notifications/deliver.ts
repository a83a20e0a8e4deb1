import { and, asc, count, isNotNull, lte, min, ne, sql } from 'drizzle-orm';
import { isChannel } from '../../../core/model/connection.ts';
import type { Channel, DeliveryState } from '../../../core/model/delivery.ts';
import type { Recipient } from '../../../core/model/notification.ts';
import type { Notice } from '../../../core/notifications/notice.ts';
import { type DeliveryResult, planNextAttempt } from '../../../core/notifications/retries.ts';
import type { WorkOf } from '../../../core/runs/task.ts';
import type { Cause } from '../../../core/workflow/state.ts';
import { isMember } from '../access/principals.ts';
import { db, eqParam, param, rowStore } from '../store/database.ts';
import { findDefinition } from '../store/definitions.ts';
import type { TaskResult } from '../store/domain-events.ts';
import { addTask, findTask } from '../store/tasks.ts';
import { setTimer } from '../store/timers.ts';
import type { Transaction } from '../store/transaction.ts';
import { type Delivery, deliveries, destinations } from '../tables/deliveries.ts';

const deliveriesKept = 5000;
const maxPending = 1000;
const attemptsKept = 30;
const queued = { code: 'queued', message: 'Waiting to be sent.' };

export const deliveryRows = rowStore(deliveries, 'id');
const destinationRows = rowStore(destinations, 'key');

const isWaiting = and(eqParam(deliveries.destination, 'destination'), isNotNull(deliveries.dueAt));
const backlogStats = db
  .select({ size: count(), dueAt: min(deliveries.dueAt) })
  .from(deliveries)
  .where(isWaiting)
  .prepare();
const isDue = and(isWaiting, lte(deliveries.dueAt, param('now')));
const oldestDue = db.select().from(deliveries).where(isDue).orderBy(asc(deliveries.id)).limit(1).prepare();
const dropOldest = db
  .delete(deliveries)
  .where(and(sql`rowid <= (select max(rowid) from ${deliveries}) - ${deliveriesKept}`, ne(deliveries.state, 'pending')))
  .prepare();

const destinationKey = (channel: Channel, to: string) => (channel === 'email' ? channel : `connection:${to}`);

/** Identifies one save of a connection: each save encrypts it with a new nonce, which begins the ciphertext. */
const connectionNonce = (connection: string) => findDefinition('connection', connection)?.sealed?.slice(0, 16) ?? null;

function setDestinationTimer(destination: string) {
  const { dueAt } = backlogStats.get({ destination })!;
  const notBefore = destinationRows.get({ key: destination })?.notBefore ?? 0;
  setTimer('delivery', destination, dueAt === null ? null : Math.max(dueAt, notBefore));
}

/** When a pending delivery is next tried, and why not sooner. Another message's failure can pause its destination. */
export function pendingOutlook({ now }: Transaction, { destination, dueAt, record: { status, tries } }: Delivery) {
  const notBefore = destinationRows.get({ key: destination })?.notBefore ?? 0;
  const first = tries === 0 && notBefore > now && oldestDue.get({ destination, now: Number.MAX_SAFE_INTEGER });
  const failure = first && first.record.tries > 0 && first.record.status;
  return {
    nextAt: Math.max(dueAt!, notBefore),
    status: failure ? { code: 'held', message: `Waiting behind a message that failed. ${failure.message}` } : status,
  };
}

function endDelivery(delivery: Delivery, state: DeliveryState, status: Cause) {
  const { notice } = delivery.record;
  // Only a delivered message drops its log excerpt, since a failed or refused one may be sent again.
  const record = { ...delivery.record, status, notice: state === 'delivered' ? { ...notice, log: undefined } : notice };
  deliveryRows.put({ ...delivery, state, dueAt: null, record });
}

function enqueue(tx: Transaction, delivery: Omit<Delivery, 'state' | 'dueAt'>) {
  const { destination, record } = delivery;
  if (backlogStats.get({ destination })!.size >= maxPending) {
    const message = `Dropped for a newer message: ${maxPending} were waiting for this destination.`;
    endDelivery(oldestDue.get({ destination, now: Number.MAX_SAFE_INTEGER })!, 'failed', { code: 'backlog', message });
  }
  deliveryRows.put({ ...delivery, state: 'pending', dueAt: tx.now, record: { ...record, status: queued, tries: 0 } });
  setDestinationTimer(destination);
}

/** Whoever retries a delivery has probably fixed the receiver, so the destination's backoff is cleared. */
export function sendAgain(tx: Transaction, delivery: Delivery) {
  const destination = destinationRows.get({ key: delivery.destination });
  if (destination) destinationRows.put({ ...destination, notBefore: 0 });
  enqueue(tx, delivery);
}

/** Writes only rows and a timer, so that sending a message never happens in a run's transaction. */
export function queueDeliveries(tx: Transaction, notice: Notice, recipients: Recipient[]) {
  for (const { email, connection } of recipients) {
    const stored = connection === undefined ? undefined : findDefinition('connection', connection);
    const channel = email ? 'email' : stored && isChannel(stored) ? stored.type : 'webhook';
    const to = email ?? connection!;
    enqueue(tx, {
      id: tx.world.newId(),
      job: notice.job ?? null,
      runId: notice.runId ?? null,
      destination: destinationKey(channel, to),
      record: { channel, to, notice, status: queued, attempts: [], tries: 0 },
    });
  }
  dropOldest.run();
}

/** Returns why a message may not be sent. Checked before each attempt, so a removed member gets nothing more. */
function findBlockingCause({ destination, record: { channel, to } }: Delivery): Cause | undefined {
  if (channel === 'email') {
    const message = `${to} is not a member of this workspace, so may not view the result. Add it as a viewer.`;
    return isMember(to) ? undefined : { code: 'not-a-member', message };
  }
  const disabledAs = destinationRows.get({ key: destination })?.disabledAs;
  const message = `The endpoint answered 410 Gone, so nothing is sent to it until the connection "${to}" is saved again.`;
  return disabledAs && disabledAs === connectionNonce(to) ? { code: 'endpoint-disabled', message } : undefined;
}

/** Handles a destination's timer. If an attempt is in progress, the timer is set again when that attempt ends. */
export function deliverNext(tx: Transaction, destination: string) {
  const step = `notify:${destination}`;
  if (findTask({ step })) return;
  for (; !tx.isOverBudget; tx.effort++) {
    const delivery = oldestDue.get({ destination, now: tx.now });
    if (!delivery) break;
    const blockingCause = findBlockingCause(delivery);
    if (blockingCause) endDelivery(delivery, 'refused', blockingCause);
    else {
      const { channel, to, notice } = delivery.record;
      addTask(tx, { work: { kind: 'notify', delivery: delivery.id, channel, to, notice }, step, retries: 0 });
      return;
    }
  }
  setDestinationTimer(destination);
}

export function finishDeliveryAttempt(
  tx: Transaction,
  { delivery: id, channel, to }: WorkOf<'notify'>,
  outcome: TaskResult,
) {
  // A receiver's error is a result. The task itself fails only on an internal error, such as a lost runner.
  const deliveryResult: DeliveryResult =
    outcome.type === 'done' ? (outcome.result as DeliveryResult) : { cause: outcome.cause, next: 'retry' };
  const { cause, next } = deliveryResult;
  const destination = destinationKey(channel, to);
  const delivery = deliveryRows.get({ id });
  const tries = (delivery?.record.tries ?? 0) + 1;
  const { retryInMs, holdMs } = planNextAttempt(channel, deliveryResult, tries, tx.world.random());
  const disabledAs = next === 'disable' ? connectionNonce(to) : null;
  destinationRows.put({ key: destination, notBefore: tx.now + holdMs, disabledAs });
  if (delivery) {
    const attempts = [...delivery.record.attempts, { at: tx.now, ...cause }].slice(-attemptsKept);
    delivery.record = { ...delivery.record, status: cause, attempts, tries };
    const gaveUp = next === 'retry' || next === 'slow-down' ? ` Gave up after ${tries} attempts.` : '';
    if (next === 'none') endDelivery(delivery, 'delivered', cause);
    else if (retryInMs === undefined) endDelivery(delivery, 'failed', { ...cause, message: cause.message + gaveUp });
    // A delivery that was dropped from a full backlog during its attempt stays dropped.
    else if (delivery.state === 'pending') deliveryRows.put({ ...delivery, dueAt: tx.now + retryInMs });
  }
  setDestinationTimer(destination);
}
