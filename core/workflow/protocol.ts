import type { JsonObject } from '../json.ts';
import type { DayRange } from '../model/date-range.ts';
import type { Job } from '../model/job.ts';
import type { TestOptions } from '../model/launch.ts';
import type { LogLevel } from '../model/preferences.ts';
import type { Schedule } from '../model/schedule.ts';
import type { ChainStep } from '../model/step.ts';
import type { Work } from '../runs/task.ts';
import type { Environments, PreferenceLayer } from './preferences.ts';
import type { DatasetSize } from './result-fields.ts';
import type { Address, ApprovedVersions, Cause, ExportWork, Variables } from './state.ts';

/** Everything that the engine knows about its run and its tenant. */
export interface RunContext {
  now: number;
  run: {
    id: string;
    job: string;
    trigger: string;
    timeZone: string;
    startedAt: number;
    scheduledFor?: number;
    dateRange?: DayRange;
    files?: string[];
    approved?: ApprovedVersions;
  };
  test?: TestOptions;
  /** The preferences of parent jobs and of this job. */
  layers: PreferenceLayer[];
  environments: Environments;
  variableTypes?: Job['variableTypes'];
  nextOccurrence(schedule: Schedule): number | undefined;
  callbackUrl(label: string): string;
  latestVersion(dataset: string): DatasetSize | undefined;
  /** Throws a `Fault` if the jobs that these tasks stand for cannot be run. */
  checkChain(step: ChainStep, tasks: string[]): void;
  lastApproved(step: string, dataset: string): number | undefined;
}

export interface CompletionReport {
  result?: JsonObject;
  variables?: Variables;
  problem?: Cause;
  /** Why the step had nothing to do, if so. The step shows as skipped, and the steps after it still run. */
  unchanged?: Cause;
  followUps?: ExportWork[];
  fingerprint?: string;
  /** The id of the child run, if it has failures that a retry can resume. */
  unfinishedChild?: string;
  /** The versions that a child run approved, or that the step wrote to an approved dataset. */
  approved?: ApprovedVersions;
  /** The secrets that a child run has fetched. */
  secrets?: string[];
}

export type GraphEvent =
  /** Time has passed, or the previous tick left steps in `GraphState.agenda`. */
  | { type: 'tick' }
  | { type: 'cancel'; cause: Cause }
  | ({ type: 'done'; address: Address } & CompletionReport)
  | { type: 'failed'; address: Address; cause: Cause; result?: JsonObject }
  | { type: 'waiting'; address: Address; cause: Cause; result?: JsonObject }
  /** `label` is the step's path, such as `each[3]/load`. `isForwarded`: the callback was sent to the failed run. */
  | { type: 'callback'; label: string; payload: JsonObject; isForwarded?: boolean }
  | { type: 'decision'; label: string; approved: boolean; comment?: string; by?: string };

interface Delegation {
  address: Address;
  label: string;
  variables: Variables;
  approved?: ApprovedVersions;
}

export type Command =
  | ({
      type: 'start-task';
      work: Work;
      retries: number;
      logLevel: LogLevel;
      serviceAccount?: string;
      callback?: JsonObject;
    } & Delegation)
  | ({ type: 'start-child'; job: string; given: Variables; layers: PreferenceLayer[]; resumes?: string } & Delegation)
  /** Passes a callback to the step's task. Without a payload it is a progress report, and only hastens a poll. */
  | { type: 'pass-callback'; label: string; payload?: JsonObject }
  | { type: 'stop'; label: string }
  /** `fingerprint` is a hash of a publish step's inputs. `quiet` means that the step had nothing to do. */
  | { type: 'step-succeeded'; label: string; fingerprint?: string; quiet?: boolean }
  | { type: 'hold-versions'; versions: ApprovedVersions }
  | { type: 'approval-requested'; label: string }
  | { type: 'approved'; step: string; dataset: string; version: number }
  | { type: 'alert'; message: string }
  | { type: 'log'; level: LogLevel; label: string; message: string };
