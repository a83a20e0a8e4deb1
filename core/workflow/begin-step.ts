import { durationMs } from '../model/duration.ts';
import type { Step } from '../model/step.ts';
import { requestApproval } from './approvals.ts';
import { beginContainer } from './containers.ts';
import { type Cursor, chainTaskAround, innerScopes, stepLabel, walkSteps } from './cursor.ts';
import { setTimeLimit, startChild, startTask, startTimeout, takeEarlyCallback } from './delegate.ts';
import { endStep, succeed } from './end-step.ts';
import { rejectMisreads } from './misreads.ts';
import { type Cause, isInProgress } from './state.ts';
import type { StepAction, StepContext } from './step-rule.ts';
import { ruleForStep, type StepWork } from './step-rules.ts';
import { resolveLoadSettings, resolveScriptSettings } from './task-settings.ts';
import { layersAt, log, routineLevel, type Tick } from './tick.ts';
import { assign, evaluate, isTrue } from './variables.ts';

export function stepContext(tick: Tick, cursor: Cursor): StepContext {
  const { context } = tick;
  return {
    now: context.now,
    test: context.test,
    chainTask: chainTaskAround(cursor),
    nextOccurrence: context.nextOccurrence,
    evaluate: (formula, locals) => evaluate(tick, cursor, formula, locals),
    isTrue: (condition) => isTrue(tick, cursor, condition),
    assign: (variables) => assign(tick, cursor, variables),
    log: (message, level = routineLevel(cursor)) => log(tick, cursor, level, message),
    loadSettings: () => resolveLoadSettings(layersAt(tick, cursor), context.run),
    scriptSettings() {
      const steps = Object.fromEntries(tick.graph.nodes.map((node) => [node.name, node.step]));
      return resolveScriptSettings(layersAt(tick, cursor), steps, context.environments);
    },
    callbackUrl: () => context.callbackUrl(stepLabel(cursor)),
    takeEarlyCallback: () => takeEarlyCallback(tick, stepLabel(cursor)),
  };
}

function markWaiting(tick: Tick, cursor: Cursor, code: string, message: string) {
  cursor.step.state = 'waiting';
  cursor.step.cause = { code, message };
  log(tick, cursor, code === 'approval' ? 'info' : routineLevel(cursor), () => message);
}

/** Cancels the wait steps in every running iteration of the break's loop or, outside any loop, in the whole run. */
function interruptWaits(tick: Tick, breakStep: Cursor) {
  const cause = { code: 'interrupted', message: `Interrupted by "${breakStep.node.name}".` };
  for (const scope of breakStep.parent ? innerScopes(breakStep.parent) : [breakStep]) {
    for (const cursor of walkSteps(scope))
      if (cursor.node.step.type === 'wait' && isInProgress(cursor.step))
        endStep(tick, cursor, 'cancelled', 'blocked', cause);
  }
}

export function applyAction(tick: Tick, cursor: Cursor, action: StepAction<StepWork>) {
  const { step, parent } = cursor;
  if ('result' in action) step.result = action.result;
  switch (action.type) {
    case 'succeed':
      if (action.tag !== undefined) step.tag = action.tag;
      return succeed(tick, cursor);
    case 'start-task':
      startTimeout(tick, cursor);
      return startTask(tick, cursor, action.work);
    case 'wait':
      step.dueAt = action.until;
      markWaiting(tick, cursor, action.code, action.message);
      return action.work && startTask(tick, cursor, action.work);
    case 'request-approval':
      return markWaiting(tick, cursor, 'approval', requestApproval(tick, cursor, action.message, action.dataset));
    case 'start-job':
      // If the step was edited before a retry, the failed run of another job has nothing to resume.
      if ((step.result?.job ?? action.job) !== action.job) step.unfinishedChild = undefined;
      step.result = { job: action.job };
      startChild(tick, cursor, action.job, action.variables);
      return markWaiting(tick, cursor, 'child', `Running the job "${action.job}".`);
    case 'run-body':
      return beginContainer(tick, cursor);
    case 'break':
      if (parent) parent.step.body!.broken = true;
      if (action.interruptWaits) interruptWaits(tick, cursor);
      return succeed(tick, cursor);
    default:
      return action satisfies never;
  }
}

function reasonToSkip(step: Step, { context: { test } }: Tick): Cause | undefined {
  if (step.skip) return { code: 'bypassed', message: 'The step is set to be skipped.' };
  const effects = test && ruleForStep(step).sideEffects(step);
  if (effects === 'external' && !test?.calls)
    return { code: 'test-run', message: 'A test run starts no outside work unless the calls option is on.' };
  return effects === 'stream' ? { code: 'test-run', message: 'A test run takes no rows from a stream.' } : undefined;
}

/** A control step, such as a branch, ends at once. Work that needs I/O becomes a task. A `Fault` fails the step. */
export function beginStep(tick: Tick, cursor: Cursor) {
  const { step } = cursor.node;
  const cause = reasonToSkip(step, tick);
  if (cause) {
    log(tick, cursor, routineLevel(cursor), () => cause.message);
    return endStep(tick, cursor, 'skipped', step.type === 'branch' ? 'skipped' : 'success', cause);
  }
  rejectMisreads(tick.graph, cursor);
  cursor.step.state = 'running';
  cursor.step.startedAt = tick.context.now;
  if ('timeLimit' in step && step.timeLimit)
    setTimeLimit(cursor, tick.context.now + durationMs(step.timeLimit), `The time limit of ${step.timeLimit} ran out.`);
  if (!cursor.step.followUps)
    return applyAction(tick, cursor, ruleForStep(step).begin(step, stepContext(tick, cursor)));
  // The failed run had already published, so this retry only repeats the step's exports.
  startTimeout(tick, cursor);
  startTask(tick, cursor, cursor.step.followUps.todo[0]!);
}
