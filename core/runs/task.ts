import type { Json, JsonObject } from '../json.ts';
import type { StoredConnection } from '../model/connection.ts';
import type { DatasetSettings, NewVersion, StagedFile } from '../model/dataset.ts';
import type { DayRange } from '../model/date-range.ts';
import type { Channel } from '../model/delivery.ts';
import type { EventDefinition } from '../model/event.ts';
import type { ImportRules } from '../model/load-rules.ts';
import type { ParseOptions } from '../model/parse-options.ts';
import type { LogLevel } from '../model/preferences.ts';
import type { ChainStep } from '../model/step.ts';
import type { Version } from '../model/version.ts';
import type { Notice } from '../notifications/notice.ts';
import { withChange } from '../remedy.ts';
import type { ApprovedVersions, Cause, ExportWork, Variables } from '../workflow/state.ts';
import type { TaskNeeds } from '../workflow/step-rule.ts';
import { ruleForTask, type StepWork } from '../workflow/step-rules.ts';
import type { CallStep } from '../workflow/steps/call.ts';
import { chainDatasets } from '../workflow/steps/chain.ts';
import type { ImportStep } from '../workflow/steps/import.ts';
import type { QlikReloadStep } from '../workflow/steps/qlik-reload.ts';
import type { InputCut } from './cut-inputs.ts';
import type { Run, StepChange } from './run.ts';

/** The stored payload of a task. Step types declare their own kinds (`StepWork`), and the shared kinds follow. */
export type Work =
  | StepWork
  | ExportWork
  | {
      kind: 'upload';
      dataset: string;
      file: StagedFile;
      parse: ParseOptions;
      rules: ImportRules;
      dateRange?: DayRange;
      settings: DatasetSettings;
      /** A dry run, which reports the version that the upload would add and commits nothing. */
      isTrial?: true;
    }
  /** With `dismissesRejects`, `source` must be the latest version, and its copy lists no rejected rows. */
  | { kind: 'restore'; source: Version; dismissesRejects?: true }
  | { kind: 'clean-up' }
  /** Cancels the remote work of a stopped `call` or `qlik-reload` step. The task gets that step's last checkpoint. */
  | { kind: 'cancel-remote'; step: CallStep | QlikReloadStep; run?: TaskRun }
  /** Returns the rows of the datasets that list a chain step's tasks (`first`) and their order (`next`). */
  | { kind: 'read-chain'; step: ChainStep }
  /** Returns `{day}`: the latest day, up to today, for which all the sources and datasets have data. */
  | { kind: 'last-available-day'; imports: ImportStep[]; datasets: string[]; today: string }
  /** Makes one attempt to deliver a notification, and returns a `DeliveryResult`. */
  | { kind: 'notify'; delivery: string; channel: Channel; to: string; notice: Notice }
  | { kind: 'poll-event'; name: string; event: EventDefinition; createdAt: number };

export type WorkOf<Kind extends Work['kind']> = Extract<Work, { kind: Kind }>;

export function taskNeeds(work: Work): TaskNeeds {
  switch (work.kind) {
    case 'upload':
      return { heavy: true, writes: [work.dataset] };
    case 'restore':
      return { heavy: true, writes: [work.source.dataset] };
    case 'clean-up':
      return { heavy: true };
    case 'export':
      return { heavy: true, exports: true, connections: [work.target.connection] };
    case 'cancel-remote':
      return { connections: [work.step.connection] };
    case 'read-chain':
      return { reads: chainDatasets(work.step) };
    case 'last-available-day':
      return {
        reads: [...work.datasets, ...work.imports.map(({ dataset }) => dataset)],
        connections: work.imports.map(({ from }) => from?.connection),
      };
    case 'notify':
      return { connections: work.channel === 'email' ? [] : [work.to] };
    case 'poll-event':
      return { polls: true, connections: [work.event.connection] };
    default:
      return ruleForTask(work)!.tasks[work.kind](work);
  }
}

export const isPolling = (work: Work) => taskNeeds(work).polls === true;

export const withStepChange = (work: Work, { change, dataset }: StepChange): Work =>
  ruleForTask(work)?.withRemedy?.(work as StepWork, (options, written = dataset) =>
    dataset === undefined || written === dataset ? withChange(options, change) : options,
  ) ?? work;

/** What a task knows about its run. */
export interface TaskRun {
  id: string;
  job: string;
  /** The step's label: its path in the run, such as `each[3]/load`. */
  step: string;
  /** The run's start time, which is unique among the runs of a job and is the value of `now()`. */
  startedAt: number;
  dateRange?: DayRange;
  /** The variables that the step sees, including the system variables. */
  variables: Variables;
  approved?: ApprovedVersions;
  callbackUrl?: string;
  /** The service account whose rights the task has. If unset, the task may do everything that its job defines. */
  serviceAccount?: string;
  /** In a test run, the task writes to scratch storage and must have no other effect. */
  test?: Run['test'];
}

/** The right of a runner (a Durable Object that executes tasks) to work on a task, with all that the task needs. */
export interface Claim {
  tenantId: string;
  taskId: string;
  /** Increases with each claim. The tenant accepts reports only from the latest attempt. */
  attempt: number;
  work: Work;
  /** Background tasks, such as uploads, Event polls and clean-up, have no run. */
  run?: TaskRun;
  timeZone: string;
  hasStorageLimit?: boolean;
  createdAt: number;
  /** The versions of the datasets that the task reads or writes, fixed when the task was allowed to start. */
  versions: Version[];
  connections: [name: string, connection: StoredConnection][];
  /** For an import: the secrets that its run has fetched, which its URL may contain. */
  fetchedSecrets?: string[];
  /** Files that this test run sees in the inbox (the workspace's own file storage), and no other run does. */
  testInbox?: [path: string, file: StagedFile][];
  checkpoint?: Json;
  /** Set if this task is one of the parallel segments into which another task was split. `of` is that task's id. */
  segment?: { of: string; index: number; count: number; plan: string };
  /** Set after a split: the `key` from each segment's result. The list is emptied when the task next snoozes. */
  segmentResults?: string[];
  /** The step's final callback, as `{body}`. */
  callback?: JsonObject;
}

export interface LogLine {
  at: number;
  level: LogLevel;
  message: string;
  /** Set if the line says that a test run read an input only in part. The run records this, whatever its log level. */
  cut?: InputCut;
}

export interface FileArrival {
  path: string;
  etag: string;
}

interface VersionsToCommit {
  /** These versions are committed together, in the transaction that accepts the report. */
  versions?: NewVersion[];
}

/** How an attempt at a task ended. `Done` describes the `result` of a finished task. */
export type TaskOutcome<Done = { result?: JsonObject }> =
  | ({ type: 'done'; variables?: Variables; problem?: Cause; rowsLoaded?: number } & Done & VersionsToCommit)
  /**
   * With no delay, the task continues at once and keeps its concurrency slot, its locks and the same versions. With a
   * delay, it releases them, and a signal that starts with `wakeOn` wakes it early. The tenant signals `inbox:PATH` and
   * `dataset:NAME/`.
   */
  | ({
      type: 'snooze';
      delayMs: number;
      checkpoint?: Json;
      result?: JsonObject;
      wakeOn?: string;
      waiting?: Cause;
      arrivals?: FileArrival[];
    } & VersionsToCommit)
  /** The task waits for `count` segments, which run `workers` at a time and each get the same work and `plan`. */
  | { type: 'split'; count: number; workers: number; plan: string }
  | { type: 'retry'; cause: Cause; afterMs?: number }
  | { type: 'fail'; cause: Cause; result?: JsonObject };

export const leaseMs = 15_000;

/** A queue message, which is only a hint that a task can be claimed. */
export interface TaskMessage {
  tenantId: string;
  taskId: string;
  /** Which of the tenant's numbered runners (the Durable Objects that execute tasks) should do the work. */
  lane: number;
  /** The id of a job's own always-up runner, which does the work instead. The message then bypasses the queue. */
  standby?: string;
}

/** A message that keeps an always-up runner (one that stays loaded for its job) in memory for `keepWarmMs`. */
export type KeepWarm = Required<Pick<TaskMessage, 'tenantId' | 'standby'>>;

export const keepWarmMs = 60_000;
