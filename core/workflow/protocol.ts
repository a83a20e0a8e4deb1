import type { JsonObject } from '../json.ts';
import type { DayRange } from '../model/date-range.ts';
import type { TestOptions } from '../model/launch.ts';
import type { LogLevel } from '../model/preferences.ts';
import type { Schedule } from '../model/schedule.ts';
import type { Work } from '../runs/task.ts';
import type { Environments, Layer } from './preferences.ts';
import type { Address, Cause, Variables } from './state.ts';

/** All that the engine knows of the world. */
export interface Surroundings {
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
  };
  test?: TestOptions;
  /** The preferences of parent jobs and of this job. */
  layers: Layer[];
  environments: Environments;
  nextTick(schedule: Schedule): number | undefined;
  callbackUrl(label: string): string;
  latestVersion(dataset: string): number | undefined;
}

export interface StepResult {
  result?: JsonObject;
  variables?: Variables;
  problem?: Cause;
  /** Set when there was nothing to do; the step counts as a success. */
  unchanged?: Cause;
  followUps?: Work[];
  fingerprint?: string;
}

export type GraphEvent =
  /** Time has passed, or work was left on the agenda. */
  | { type: 'tick' }
  | { type: 'cancel'; cause: Cause }
  | ({ type: 'done'; address: Address } & StepResult)
  | { type: 'failed'; address: Address; cause: Cause; result?: JsonObject }
  | { type: 'waiting'; address: Address; cause: Cause; result?: JsonObject }
  | { type: 'callback'; label: string; payload: JsonObject }
  | { type: 'decision'; label: string; approved: boolean; comment?: string };

interface Delegation {
  address: Address;
  label: string;
  variables: Variables;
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
  | ({ type: 'start-child'; job: string; given: Variables; layers: Layer[] } & Delegation)
  | { type: 'pass-callback'; label: string; payload: JsonObject }
  | { type: 'stop'; label: string }
  | { type: 'step-succeeded'; label: string; fingerprint?: string }
  | { type: 'alert'; message: string }
  | { type: 'log'; level: LogLevel; label: string; message: string };
