import { valueToJson } from '../expression/value.ts';
import type { JsonObject } from '../json.ts';
import type { Remedy } from '../remedy.ts';
import type { Frame, StepState, StepStatus, Variables } from './state.ts';

export interface StepView {
  state: StepStatus;
  reason?: string;
  message?: string;
  remedies?: Remedy[];
  /** The step failed because of rejected rows, which can be downloaded. */
  hasRejects?: boolean;
  startedAt?: string;
  finishedAt?: string;
  result?: JsonObject;
  /** For a chain (a step that runs named tasks in order): the state of each task. */
  tasks?: Record<string, StepView>;
  /** A loop's running iterations, its latest one, and those that had errors. */
  iterations?: { iteration: number; variables: JsonObject; steps: Record<string, StepView> }[];
}

let lastInstant = { at: Number.NaN, text: '' };

/** Caches the last result, because many control steps in a row share an instant and formatting one is slow. */
export function formatInstant(at: number | null | undefined): string | undefined {
  if (at == null) return undefined;
  if (at !== lastInstant.at) lastInstant = { at, text: new Date(at).toISOString() };
  return lastInstant.text;
}

export const viewVariables = (variables: Variables): JsonObject =>
  Object.fromEntries(Object.entries(variables).map(([name, value]) => [name, valueToJson(value)]));

function viewStep({ state, cause, problem, startedAt, finishedAt, result, body }: StepState): StepView {
  const reason = cause ?? problem;
  const view: StepView = {
    state,
    reason: reason?.code,
    message: reason?.message,
    remedies: cause?.remedies,
    hasRejects: cause?.rejectsKey ? true : undefined,
    startedAt: formatInstant(startedAt),
    finishedAt: formatInstant(finishedAt),
    result,
  };
  if (body?.links) view.tasks = body.frames[0] && viewSteps(body.frames[0]);
  else if (body) {
    view.iterations = body.frames.map((frame) => ({
      iteration: frame.index + 1,
      variables: viewVariables(frame.variables),
      steps: viewSteps(frame),
    }));
  }
  return view;
}

export const viewSteps = (frame: Frame): Record<string, StepView> =>
  Object.fromEntries(frame.steps.map((step) => [step.name, viewStep(step)]));

/** A step with the label by which the log and the API name it, such as `each[3]/load`. */
export interface LabelledStep {
  label: string;
  name: string;
  depth: number;
  view: StepView;
}

/** Flattens the tree of steps, depth first, with each parent before its children. */
export function flattenSteps(steps: Record<string, StepView>, prefix = '', depth = 0): LabelledStep[] {
  return Object.entries(steps).flatMap(([name, view]) => {
    const label = prefix + name;
    return [
      { label, name, depth, view },
      ...flattenSteps(view.tasks ?? {}, `${label}/`, depth + 1),
      ...(view.iterations ?? []).flatMap(({ iteration, steps }) =>
        flattenSteps(steps, `${label}[${iteration}]/`, depth + 1),
      ),
    ];
  });
}

/** The steps that wait for a person's decision, at any depth. */
export const stepsAwaitingApproval = (steps: Record<string, StepView>) =>
  flattenSteps(steps).filter(({ view }) => view.state === 'waiting' && view.reason === 'approval');

/** What the job's author wrote for the approver, which follows the step's fixed words. */
export const approvalQuestion = ({ message = '' }: StepView) => /^Waiting for approval: (.*)/s.exec(message)?.[1];
