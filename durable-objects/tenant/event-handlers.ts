import { triggerSubjects } from '../../core/model/trigger.ts';
import { buildAlertNotice } from './notifications/alerts.ts';
import { finishDeliveryAttempt, queueDeliveries } from './notifications/deliver.ts';
import { continueBackfill, recordDaysWithoutFile } from './runs/backfills.ts';
import { childEndedEvent, startChild, stopChild } from './runs/children.ts';
import { sendToRun } from './runs/drive.ts';
import { finishDateRangeLookup, startNextRunOfJob } from './runs/start.ts';
import { fireListeners } from './runs/triggers.ts';
import type { DomainEvent, DomainEventType } from './store/domain-events.ts';
import type { Transaction } from './store/transaction.ts';
import { signal } from './tasks/signals.ts';

const handlers: { [Type in DomainEventType]: (tx: Transaction, event: DomainEvent<Type>) => void } = {
  'version-added'(tx, { dataset, run }) {
    fireListeners(tx, triggerSubjects.dataset(dataset), { trigger: 'dataset', except: run?.refreshing });
    signal(tx, `dataset:${dataset}/`);
  },
  'files-arrived': (tx, { event, files }) =>
    fireListeners(tx, triggerSubjects.event(event), { trigger: 'event', files }),
  'task-ended'(tx, { task: { work, run, address }, result }) {
    if (work.kind === 'notify') finishDeliveryAttempt(tx, work, result);
    else if (run && address) sendToRun(tx, run.id, { ...result, address });
    else if (run) finishDateRangeLookup(tx, run.id, result);
  },
  'step-waiting': (tx, { runId, address, cause, result }) =>
    sendToRun(tx, runId, { type: 'waiting', address, cause, result }),
  'step-stopped': (tx, { runId, label }) => stopChild(tx, runId, label),
  'child-requested': (tx, { parent, command }) => startChild(tx, parent, command),
  succeeded(tx, { run, step, quiet }) {
    const causeKey = `run:${run.id}/${step ?? ''}`;
    fireListeners(tx, triggerSubjects.job(run.job, step), { trigger: 'job', causeKey, quiet, except: run.refreshing });
  },
  'run-ended'(tx, { run }) {
    recordDaysWithoutFile(tx, run);
    if (run.kind === 'production') startNextRunOfJob(tx, run.job);
    if (run.parent) sendToRun(tx, run.parent.runId, childEndedEvent(run));
  },
  'backfill-run-ended': (tx, { run }) => continueBackfill(tx, run),
  'alert-raised': (tx, alert) => queueDeliveries(tx, buildAlertNotice(tx, alert), alert.recipients),
};

const handle = <Type extends DomainEventType>(tx: Transaction, event: DomainEvent<Type>) =>
  handlers[event.type](tx, event);

/** Handles the pending events, oldest first, including those that the handlers emit. */
export function handleEvents(tx: Transaction) {
  for (let event = tx.pendingEvents.shift(); event; event = tx.pendingEvents.shift()) handle(tx, event);
}
