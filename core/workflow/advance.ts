import { maxWork } from '../expression/limits.ts';
import { Fault } from '../fault.ts';
import { acceptDecision } from './approvals.ts';
import { inheritedApprovals } from './approved-versions.ts';
import { applyAction, beginStep, stepContext } from './begin-step.ts';
import { advanceContainer } from './containers.ts';
import { type Cursor, findByAddress, stepLabel, walkSteps } from './cursor.ts';
import { cancelScope, endStep, fail, succeed } from './end-step.ts';
import { type EdgeState, edgeState, evaluateGate } from './gate.ts';
import type { Graph } from './graph.ts';
import type { Command, GraphEvent, RunContext } from './protocol.ts';
import { acceptFailure, acceptResult, addResult } from './reports.ts';
import { causeFromFault, type Frame, type GraphState, isInProgress } from './state.ts';
import { ruleForStep } from './step-rules.ts';
import { rootScope, type Tick } from './tick.ts';

/** Each tick (one call of `advance`) has these limits. A time limit would not work: Workers freeze the clock. */
const maxStepsPerTick = 2000;
const maxWorkPerTick = maxWork / 4;
const maxEarlyCallbacks = 20;

function failStepOnFault(tick: Tick, cursor: Cursor, action: () => void) {
  try {
    action();
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
    cursor.step.startedAt ??= tick.context.now;
    fail(tick, cursor, causeFromFault(error));
  }
}

function visitStep(tick: Tick, cursor: Cursor) {
  const { step, node, frame } = cursor;
  if (step.state === 'running' && step.body) return advanceContainer(tick, cursor);
  if (step.state !== 'pending') return;
  const edges = node.inputs.map((input) => edgeState(input, frame.steps[input.from]!));
  const sourceName = (edge: EdgeState) => frame.steps[node.inputs[edges.indexOf(edge)]!.from]!.name;
  const decision = evaluateGate(node, edges);
  if (decision === 'begin' || decision === 'skip') step.approved = inheritedApprovals(tick, cursor);
  if (decision === 'begin') beginStep(tick, cursor);
  else if (decision === 'skip') {
    const message = `The path from "${sourceName('skipped')}" was not taken.`;
    endStep(tick, cursor, 'skipped', 'skipped', { code: 'not-reached', message });
  } else if (decision === 'block') {
    const message = `"${sourceName('blocked')}" did not succeed.`;
    endStep(tick, cursor, 'blocked', 'blocked', { code: 'blocked', message });
  } else if (decision === 'fail')
    throw new Fault('input-skipped', `The input from "${sourceName('skipped')}" was skipped.`);
}

function fireTimers(tick: Tick) {
  const { now } = tick.context;
  for (const cursor of walkSteps(rootScope(tick))) {
    const { dueAt = Infinity, limit } = cursor.step;
    // After an outage both the end of the wait and the timeout may have passed, and then the earlier one decides.
    if (dueAt <= Math.min(now, limit?.at ?? now)) succeed(tick, cursor);
    else if (limit && limit.at <= now) fail(tick, cursor, limit.cause);
  }
}

function findStep(tick: Tick, matches: (cursor: Cursor) => boolean): Cursor | undefined {
  for (const cursor of walkSteps(rootScope(tick))) if (matches(cursor)) return cursor;
  return undefined;
}

function receiveCallback(tick: Tick, { label, payload, isForwarded }: Extract<GraphEvent, { type: 'callback' }>) {
  const cursor = findStep(tick, (each) => stepLabel(each) === label);
  if (!cursor || cursor.step.signal) return;
  const { step } = cursor.node;
  const { onCallback, isFinalCallback } = ruleForStep(step);
  // A retried task has started new remote work, so a callback about the old work is ignored.
  if (isForwarded && !onCallback) return;
  const context = stepContext(tick, cursor);
  const isFinal = isFinalCallback?.(step, context, payload) ?? true;
  const { earlyCallbacks } = tick.state;
  if (cursor.step.state === 'pending') {
    if (!isFinal || earlyCallbacks.some(([each]) => each === label)) return;
    if (earlyCallbacks.length >= maxEarlyCallbacks)
      throw new Fault('too-many-callbacks', 'The step has not begun. Send the callback again later.', { status: 429 });
    earlyCallbacks.push([label, payload]);
  } else if (onCallback)
    failStepOnFault(tick, cursor, () => applyAction(tick, cursor, onCallback(step, context, payload)));
  else tick.commands.push({ type: 'pass-callback', label, payload: isFinal ? payload : undefined });
}

function applyEvent(tick: Tick, event: GraphEvent) {
  switch (event.type) {
    case 'tick':
      return fireTimers(tick);
    case 'cancel':
      cancelScope(tick, rootScope(tick), event.cause);
      tick.state.outcome = { state: 'cancelled', cause: event.cause };
      return;
    case 'callback':
      return receiveCallback(tick, event);
    case 'decision': {
      const awaitsApproval = ({ step }: Cursor) => isInProgress(step) && step.cause?.code === 'approval';
      const cursor = findStep(tick, (each) => awaitsApproval(each) && stepLabel(each) === event.label);
      if (!cursor)
        throw new Fault('not-waiting', `No step named "${event.label}" is waiting for approval.`, { status: 409 });
      return acceptDecision(tick, cursor, event);
    }
  }
  const cursor = findByAddress(rootScope(tick), event.address);
  if (!cursor?.step.delegated) return;
  if (event.type === 'done') return failStepOnFault(tick, cursor, () => acceptResult(tick, cursor, event));
  if (!cursor.step.followUps) addResult(cursor, event.result);
  if (cursor.node.step.type === 'job')
    cursor.step.unfinishedChild = (event.result?.runId as string | undefined) ?? cursor.step.unfinishedChild;
  if (event.type === 'failed') return acceptFailure(tick, cursor, event.cause);
  cursor.step.state = 'waiting';
  cursor.step.cause = event.cause;
}

/**
 * The graph engine: a pure function from a state and an event to a new state and commands for the tenant. `load` is the
 * fraction of a tick's limits that the call used.
 */
export function advance(
  graph: Graph,
  before: GraphState,
  event: GraphEvent,
  context: RunContext,
): { state: GraphState; commands: Command[]; load: number } {
  if (before.outcome) return { state: before, commands: [], load: 0 };
  const allowance = { left: maxWork };
  const tick: Tick = { graph, state: structuredClone(before), context, commands: [], allowance, work: 0 };
  const { state } = tick;
  applyEvent(tick, event);
  let visited = 0;
  while (visited < state.agenda.length && visited < maxStepsPerTick && tick.work < maxWorkPerTick && !state.outcome) {
    allowance.left = maxWork;
    const cursor = findByAddress(rootScope(tick), state.agenda[visited++]!);
    if (cursor) failStepOnFault(tick, cursor, () => visitStep(tick, cursor));
    tick.work += Math.min(maxWork, maxWork - allowance.left);
  }
  state.agenda = state.outcome ? [] : state.agenda.slice(visited);
  return { state, commands: tick.commands, load: Math.max(visited / maxStepsPerTick, tick.work / maxWorkPerTick) };
}

function earliestTimer(frame: Frame): number {
  let earliest = Infinity;
  for (const { dueAt = Infinity, limit, body } of frame.steps) {
    earliest = Math.min(earliest, dueAt, limit?.at ?? Infinity, ...(body?.frames.map(earliestTimer) ?? []));
  }
  return earliest;
}

/** Returns the time at which the run next needs a `tick` event, if any. */
export function nextTickAt(state: GraphState, now: number): number | undefined {
  const at = state.agenda.length > 0 ? now : earliestTimer(state.root);
  return at === Infinity ? undefined : at;
}
