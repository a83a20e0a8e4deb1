import type { DateRange, DayRange } from '../model/date-range.ts';
import type { JobType } from '../model/job.ts';
import type { Tested, TestOptions } from '../model/launch.ts';
import type { Remedy } from '../remedy.ts';
import type { Environments, PreferenceLayer } from '../workflow/preferences.ts';
import type { Address, ApprovedVersions, Cause, GraphState, Variables } from '../workflow/state.ts';
import type { RunCut } from './cut-inputs.ts';

export const runStates = [
  'queued',
  'running',
  'success',
  'completed-with-errors',
  'error',
  'over-limit',
  'skipped',
  'cancelled',
] as const;
export type RunState = (typeof runStates)[number];

export const isFinal = (state: RunState) => state !== 'queued' && state !== 'running';

/** A refresh is a run of no saved job. Returns the name of the job or dataset that such a run refreshes. */
export const refreshTarget = (job: string) => /^refresh:(.*)/s.exec(job)?.[1];

export const runKinds = ['production', 'test', 'deploy'] as const;
export type RunKind = (typeof runKinds)[number];

export const runTriggers = [
  'api',
  'portal',
  'retry',
  'schedule',
  'event',
  'job',
  'dataset',
  'parent',
  'backfill',
  'refresh',
] as const;
export type RunTrigger = (typeof runTriggers)[number];

/** A remedy (a suggested fix for a failure) that applies to one retry. `step` is the path of the step to change. */
export type StepChange = Pick<Remedy, 'change' | 'dataset'> & { step: string };

/** A run as it is stored: in the tenant's Durable Object until the run ends, and then in the history database. */
export interface Run {
  id: string;
  job: string;
  jobType: JobType;
  kind: RunKind;
  state: RunState;
  cause?: Cause;
  trigger: RunTrigger;
  /** Increases with each change, so that the history never overwrites a newer copy with an older one. */
  revision: number;
  queuedAt: number;
  scheduledFor?: number;
  startedAt?: number;
  finishedAt?: number;
  /** The version of the job. A queued run follows edits to the job until it starts, unless it is `pinned`. */
  jobVersionId: string;
  pinned?: boolean;
  /** For a retry with the original definition: the project versions that the failed run used. */
  originalProjects?: [name: string, version: number][];
  /** While the run is queued, later triggers are merged into it instead of creating their own runs. */
  folds?: boolean;
  /** What a queued run waits for: another run of its job, a concurrency slot, or the lookup of its date range. */
  waitsFor?: 'job' | 'slot' | 'date-range';
  /** The range as requested, and the days that "current date" stands for: several, if scheduled runs were missed. */
  askedRange?: { range: DateRange; currentDays: DayRange };
  dateRange?: DayRange;
  /** The error from resolving the date range. The run fails with this error as soon as it starts. */
  doomed?: Cause;
  givenVariables?: Variables;
  /** Secrets, such as access tokens, fetched by this run, its parents and children, or the run being retried. */
  secrets?: string[];
  /** The paths of the files whose arrival triggered the run. */
  files?: string[];
  parent?: { runId: string; address: Address; label: string };
  /** The preferences of the parent runs. They also apply to retries of this run, which have no parent. */
  inherited?: PreferenceLayer[];
  /** The dataset versions that a person had approved in the parent run, which this run reads instead of the latest. */
  approved?: ApprovedVersions;
  /** While this is true, retention does not delete the versions that the run's approval steps have shown. */
  holdsVersions?: boolean;
  retryOf?: string;
  /** The failed run whose work this run repeats from the start. */
  replaces?: string;
  stepChange?: StepChange;
  /** The run that counted against the guardrails (run limits), and whose uncounted retries this run may use. */
  chargedTo?: string;
  /** True if this run itself counted against the guardrails. */
  counted?: boolean;
  /** A user or an API call started the run or its parent, so steps run even if their inputs are unchanged. */
  forced?: boolean;
  /** The run may be treated as a retry of its job's last failed run, and then does not count against the guardrails. */
  mayBeFree?: boolean;
  backfillId?: string;
  /** In a refresh (which runs dependent jobs in order): the jobs that it starts, whose own triggers must not fire. */
  refreshing?: string[];
  /** A test run's options. Child runs share them, including the `id` of the top-level test run. */
  test?: TestOptions & Tested & { id: string };
  /** The inputs that this test run, or a child of it, read only in part. */
  cuts?: RunCut[];
  /** Settings that are fixed when the run starts. */
  frozen?: {
    timeZone: string;
    environments: Environments;
    /** The id of the job's always-up runner (a Durable Object that stays loaded for this job alone), if it has one. */
    standby?: string;
    /** For each project whose latest version the job asks for, the version that was latest when the run started. */
    projects?: [name: string, version: number][];
  };
  graph?: GraphState;
}
