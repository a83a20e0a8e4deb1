import { desc, eq } from 'drizzle-orm';
import type { ApiResponse } from '../../../core/api/responses.ts';
import { Fault } from '../../../core/fault.ts';
import type { DeliveryFilter } from '../../../core/model/delivery.ts';
import { noticeSubject } from '../../../core/notifications/notice.ts';
import { formatInstant } from '../../../core/workflow/view.ts';
import { deliveryRows, pendingOutlook, sendAgain } from '../notifications/deliver.ts';
import { pager } from '../store/database.ts';
import type { Transaction } from '../store/transaction.ts';
import { type Delivery, deliveries } from '../tables/deliveries.ts';

function viewDelivery(tx: Transaction, delivery: Delivery): ApiResponse<'Delivery'> {
  const { id, state, record } = delivery;
  const { notice, channel, to, attempts } = record;
  const outlook = state === 'pending' ? pendingOutlook(tx, delivery) : undefined;
  const { status } = outlook ?? record;
  return {
    id,
    kind: notice.kind,
    job: notice.job,
    runId: notice.runId,
    channel,
    to,
    subject: noticeSubject(notice),
    state,
    reason: state === 'delivered' ? undefined : status.code,
    message: status.message,
    createdAt: formatInstant(notice.at)!,
    nextAttemptAt: formatInstant(outlook?.nextAt),
    attempts: attempts.map((attempt) => ({ ...attempt, at: formatInstant(attempt.at)! })),
  };
}

const list = (tx: Transaction, { job, run, state, ...request }: DeliveryFilter) =>
  pager(deliveries, 'id', desc)(
    request,
    (delivery) => viewDelivery(tx, delivery),
    job ? eq(deliveries.job, job) : undefined,
    run ? eq(deliveries.runId, run) : undefined,
    state ? eq(deliveries.state, state) : undefined,
  );

function retry(tx: Transaction, id: string) {
  const delivery = deliveryRows.get({ id });
  if (!delivery) throw new Fault('not-found', `There is no delivery "${id}".`, { status: 404 });
  if (delivery.state === 'delivered')
    throw new Fault('already-delivered', 'This message has been delivered.', { status: 409 });
  sendAgain(tx, delivery);
  return viewDelivery(tx, deliveryRows.get({ id })!);
}

export const deliveryOperations = { list, retry };
