import type { JsonObject } from '../../../core/json.ts';
import type { JobAlertKind, Recipient } from '../../../core/model/notification.ts';
import type { Run } from '../../../core/runs/run.ts';
import type { Command, GraphEvent } from '../../../core/workflow/protocol.ts';
import type { Address, Cause } from '../../../core/workflow/state.ts';
import type { TaskRecord } from '../tables/work.ts';

type WithoutAddress<Event> = Event extends { type: 'done' | 'failed' } ? Omit<Event, 'address'> : never;
/** How a task ended. */
export type TaskResult = WithoutAddress<GraphEvent>;

interface Payloads {
  /** The version's content differs from that of the version before it. */
  'version-added': { dataset: string; run?: Run };
  'files-arrived': { event: string; files: string[] };
  'task-ended': { task: TaskRecord; result: TaskResult };
  'step-waiting': { runId: string; address: Address; cause: Cause; result?: JsonObject };
  'step-stopped': { runId: string; label: string };
  'child-requested': { parent: Run; command: Extract<Command, { type: 'start-child' }> };
  /** A step succeeded or, with no `step`, the whole run did. `quiet` means that it had nothing to do. */
  succeeded: { run: Run; step?: string; quiet: boolean };
  'run-ended': { run: Run };
  'backfill-run-ended': { run: Run };
  'alert-raised': {
    kind: JobAlertKind;
    job: string;
    runId?: string;
    steps?: string[];
    message: string;
    recipients: Recipient[];
  };
}

export type DomainEventType = keyof Payloads;

/** Something that happened in a transaction, for other code to react to. It is never stored, unlike a user's Event. */
export type DomainEvent<Type extends DomainEventType = DomainEventType> = {
  [Each in Type]: { type: Each } & Payloads[Each];
}[Type];
