import { valueToJson } from '../expression/value.ts';
import type { JsonObject } from '../json.ts';
import type { Frame, StepState, StepStatus, Variables } from './state.ts';

export interface StepView {
  state: StepStatus;
  reason?: string;
  message?: string;
  startedAt?: string;
  finishedAt?: string;
  result?: JsonObject;
  /** A chain's tasks. */
  tasks?: Record<string, StepView>;
  /** A loop's live iterations, its latest one, and those in which something went wrong. */
  iterations?: { iteration: number; variables: JsonObject; steps: Record<string, StepView> }[];
}

export const instantText = (at: number | null | undefined) => (at == null ? undefined : new Date(at).toISOString());

export const viewVariables = (variables: Variables): JsonObject =>
  Object.fromEntries(Object.entries(variables).map(([name, value]) => [name, valueToJson(value)]));

function viewStep({ state, cause, problem, startedAt, finishedAt, result, body }: StepState): StepView {
  const why = cause ?? problem;
  const view: StepView = {
    state,
    reason: why?.code,
    message: why?.message,
    startedAt: instantText(startedAt),
    finishedAt: instantText(finishedAt),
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
