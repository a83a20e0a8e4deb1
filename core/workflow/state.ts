import type { Value } from '../expression/value.ts';
import type { Fault, FaultDetails } from '../fault.ts';
import type { JsonObject } from '../json.ts';
import type { ExportTarget } from '../model/export.ts';
import type { Version } from '../model/version.ts';
import type { ChainLinks } from './chain.ts';
import type { Graph } from './graph.ts';
import type { PackedItems } from './packed-items.ts';

export const stepStatuses = [
  'pending',
  'running',
  'waiting',
  'success',
  'error',
  'skipped',
  'blocked',
  'cancelled',
] as const;
export type StepStatus = (typeof stepStatuses)[number];

/** Why something waits or ended as it did: a code for programs and a message for people. */
export interface Cause {
  code: string;
  message: string;
  remedies?: FaultDetails['remedies'];
  /** The storage key of the list of files that hold the rows which the failed step rejected. */
  rejectsKey?: FaultDetails['rejectsKey'];
}

export function causeFromFault({ code, message, details: { remedies, rejectsKey } }: Fault): Cause {
  return { code, message, ...(remedies && { remedies }), ...(rejectsKey && { rejectsKey }) };
}

export type Variables = Record<string, Value>;

/** A path to a step's state: `[2]` is the run's step 2, and `[2, 5, 0]` is step 0 in iteration 5 of that loop. */
export type Address = number[];

/** Dataset versions that a person approved, which later steps read instead of the latest. Zero means no version. */
export type ApprovedVersions = [dataset: string, version: number][];

export type ExportWork = { kind: 'export'; source: Version; target: ExportTarget };

export interface StepState {
  name: string;
  state: StepStatus;
  /**
   * What the following steps see once this step has ended. The signal `blocked` stops them from running. It follows a
   * cancellation, an unhandled error, or the state `blocked` (the step never ran, because an earlier step failed).
   */
  signal?: 'success' | 'error' | 'skipped' | 'blocked';
  /** For a branch step: the name (tag) of the condition that was true, which selects the outgoing edge to follow. */
  tag?: string;
  /** Why the step is waiting, failed, was skipped or was blocked. */
  cause?: Cause;
  /** An error that did not stop the step. The run then ends as Completed with errors. */
  problem?: Cause;
  result?: JsonObject;
  startedAt?: number;
  finishedAt?: number;
  /** The time at which a delay or a calendar wait ends. */
  dueAt?: number;
  /** The step's timeout: when it expires, and the error with which the step then fails. */
  limit?: { at: number; cause: Cause };
  /** The step has a task or a child run, which must be stopped when the step ends. */
  delegated?: boolean;
  /** True while the step is counted in `GraphState.work.open`, so that its time counts against the job's timeout. */
  working?: boolean;
  /** The exports that follow a publish. Each is a task that can fail without failing the others. */
  followUps?: { todo: ExportWork[]; failed: ExportWork[] };
  /** A hash of a publish step's inputs. Once the step has fully succeeded, a publish with the same hash is skipped. */
  fingerprint?: string;
  /** The approved versions that reached the step and, once it has ended, those that it passes on. */
  approved?: ApprovedVersions;
  /** The child run that a retry of this step resumes. */
  unfinishedChild?: string;
  /** In a retry of a chain step: the failed run's task states, kept until the chain's tables have been read again. */
  earlierTasks?: Frame;
  body?: Body;
}

/** The state inside a loop, or inside a chain (a step that runs named tasks in an order that two tables give). */
export interface Body {
  /** The running frames, the last finished frame, and the finished frames that had errors. */
  frames: Frame[];
  /** The number of frames that have begun, including those that were dropped. */
  begun: number;
  items?: PackedItems;
  /** The expression that produced a for-each loop's `items`. */
  itemsFrom?: string;
  /** The first error in an iteration whose state has been dropped. A retry cannot rerun that iteration. */
  pastTrouble?: Cause;
  /** The approved versions of the iterations that have been dropped. */
  approved?: ApprovedVersions;
  /** Set only for a chain: the names of its tasks, and which tasks must finish before each. */
  links?: ChainLinks;
  /** True once a `break` step has run in this loop, so that no more iterations begin. */
  broken?: boolean;
}

/** One pass through a graph: the run's own steps, one iteration of a loop, or a chain's tasks. */
export interface Frame {
  index: number;
  steps: StepState[];
  /** The number of steps that have not ended, including those that have not begun. */
  open: number;
  variables: Variables;
}

export interface Outcome {
  state: 'success' | 'completed-with-errors' | 'error' | 'cancelled';
  cause?: Cause;
}

export interface GraphState {
  root: Frame;
  /** The queue of steps to visit. One call of `advance` visits a limited number, and leaves the rest for the next. */
  agenda: Address[];
  iterations: number;
  /** The total number of steps in all loop iterations so far. */
  loopSteps: number;
  /** The job's timeout clock: `open` timed steps are running, without a gap from `since`, after `usedMs` earlier. */
  work: { open: number; since: number; usedMs: number };
  /** Callbacks that arrived before their step began, each with the step's label: its path, such as `each[3]/load`. */
  earlyCallbacks: [string, JsonObject][];
  /** The steps at which earlier runs stopped, by their `stepKey`, and whether this run has run them. */
  watched?: Record<string, boolean>;
  outcome?: Outcome;
}

export const isInProgress = (step: StepState) => step.state === 'running' || step.state === 'waiting';

/** Whether the step failed and its definition does not ignore the error. */
export const hasFailed = (step: StepState) => step.state === 'error' && step.signal !== 'success';

export function newFrame(index: number, names: string[], variables: Variables): Frame {
  return { index, steps: names.map((name) => ({ name, state: 'pending' })), open: names.length, variables };
}

export function initialState(graph: Graph, variables: Variables): GraphState {
  return {
    root: newFrame(0, graph.names, variables),
    agenda: graph.roots.map((position) => [position]),
    iterations: 0,
    loopSteps: 0,
    work: { open: 0, since: 0, usedMs: 0 },
    earlyCallbacks: [],
  };
}

/** Returns the outcome of a finished frame. Its cause names the first step that had an error. */
export function frameOutcome(frame: Frame): Outcome {
  const withStepName = ({ name }: StepState, { code, message }: Cause) => ({ code, message: `${name}: ${message}` });
  const unhandled = frame.steps.find((step) => hasFailed(step) && step.signal === 'blocked');
  if (unhandled) return { state: 'error', cause: withStepName(unhandled, unhandled.cause!) };
  const withError = frame.steps.find((step) => hasFailed(step) || step.problem);
  if (withError)
    return { state: 'completed-with-errors', cause: withStepName(withError, withError.problem ?? withError.cause!) };
  return { state: 'success' };
}

export function iterationProblem(iteration: Frame): Cause | undefined {
  const { cause } = frameOutcome(iteration);
  return cause && { ...cause, message: `Iteration ${iteration.index + 1}: ${cause.message}` };
}
