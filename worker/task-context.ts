import { renderTemplate } from '../core/expression/template.ts';
import type { Value } from '../core/expression/value.ts';
import type { Json, JsonObject } from '../core/json.ts';
import type { LogLevel } from '../core/model/preferences.ts';
import { describeCut, type InputCut } from '../core/runs/cut-inputs.ts';
import type { Claim, TaskOutcome, Work, WorkOf } from '../core/runs/task.ts';
import type { StepTaskResult, StepWork } from '../core/workflow/step-rules.ts';
import type { BlobStore } from '../engine/blob-store.ts';
import { tableSource } from './connectors/table-source.ts';
import type { Env } from './env.ts';
import type { TenantClient } from './tenant-client.ts';

/** A claimed task and the services that its handler uses. A handler may be killed at any await, and may run twice. */
export interface TaskContext extends Claim {
  env: Env;
  tenant: TenantClient;
  store: BlobStore;
  /** A key prefix in `store` for temporary data. The data survives retries, and is deleted when the task ends. */
  scratch: string;
  /** Aborted when the task is cancelled, times out or is given to another attempt. */
  signal: AbortSignal;
  /** Await it between batches: it lets other requests run, and throws once `signal` is aborted. */
  heartbeat(): Promise<void>;
  log(level: LogLevel, message: string, cut?: InputCut): void;
  /** Saves progress, as is needed before anything that must not be done twice. Throws if the attempt lost the task. */
  saveCheckpoint(checkpoint: Json): Promise<void>;
}

type TaskResult<Kind> = Kind extends StepWork['kind'] ? StepTaskResult<Kind> : JsonObject;

/** The outcome of a segment (one of a split task's parallel subtasks): the key under which it stored its output. */
export type SegmentDone = { result: { key: string } };

/** A task that a step starts must finish with the result that the step declares. */
export type HandlerOutcome<Kind, Result = TaskResult<Kind>> = TaskOutcome<
  (Record<never, never> extends Result ? { result?: Result } : { result: Result }) | SegmentDone
>;

/** A thrown `Fault` fails the task, unless it is `transient`. After any other error the task is retried. */
export type TaskHandler<Kind extends Work['kind']> = (
  work: WorkOf<Kind>,
  context: TaskContext,
) => Promise<HandlerOutcome<Kind>>;

/** Reports that a test run's limit left part of an input unread. */
export const logCut = ({ log }: TaskContext, cut: InputCut) => log('warning', describeCut(cut), cut);

export const inputVersion = ({ versions }: Claim, dataset: string) =>
  versions.find((version) => version.dataset === dataset);

/** What `now()` and `today()` mean in this task. */
export const taskClock = ({ run, createdAt, timeZone }: Claim) => ({ now: run?.startedAt ?? createdAt, timeZone });

export const variableLookup =
  ({ run }: Claim, extra: Record<string, Value> = {}) =>
  (name: string): Value | undefined =>
    [extra, run?.variables ?? {}].find((variables) => Object.hasOwn(variables, name))?.[name];

/** Fills in `${…}` from the run's variables. `place` says how to escape the values, such as for a URL or JSON. */
export const render = (
  claim: Claim,
  text: string,
  place: Parameters<typeof renderTemplate>[1],
  extra?: Record<string, Value>,
) => renderTemplate(text, place, variableLookup(claim, extra), taskClock(claim));

export const taskTableSource = (claim: Claim, place: Parameters<typeof tableSource>[0]) =>
  tableSource(place, variableLookup(claim), taskClock(claim));
