import { approvedInFrame, mergeApproved } from './approved-versions.ts';
import { type Cursor, cursorAt, innerScopes, isChainTask, type Scope, stepAddress, stepLabel } from './cursor.ts';
import { preference } from './preferences.ts';
import { type Cause, frameOutcome, type StepState } from './state.ts';
import { enqueueSteps, layersAt, log, type Tick } from './tick.ts';
import { noteIfWatched } from './watched-steps.ts';

/** Every step ends here. This stops whatever the step still has running, and queues the steps that follow it. */
export function endStep(
  tick: Tick,
  cursor: Cursor,
  state: StepState['state'],
  signal: NonNullable<StepState['signal']>,
  cause?: Cause,
) {
  const { step, frame, parent } = cursor;
  const { now } = tick.context;
  if (step.body) {
    for (const inner of innerScopes(cursor))
      cancelScope(tick, inner, cause ?? { code: 'stopped', message: 'Its loop ended.' });
    step.approved = mergeApproved(step.approved, step.body.approved, ...step.body.frames.map(approvedInFrame));
  }
  if (step.delegated) tick.commands.push({ type: 'stop', label: stepLabel(cursor) });
  if (step.working && --tick.state.work.open === 0) tick.state.work.usedMs += now - tick.state.work.since;
  step.delegated = step.working = step.dueAt = step.limit = undefined;
  step.state = state;
  step.signal = signal;
  step.cause = cause;
  if (step.startedAt !== undefined) step.finishedAt = now;
  noteIfWatched(tick.state, cursor);

  enqueueSteps(tick, cursor, cursor.node.dependants);
  if (--frame.open > 0) return;
  if (parent) tick.state.agenda.push(stepAddress(parent));
  else tick.state.outcome = frameOutcome(frame);
}

export function succeed(tick: Tick, cursor: Cursor) {
  const { step } = cursor;
  if (step.problem) log(tick, cursor, 'error', () => step.problem!.message);
  const fingerprint = step.problem ? undefined : step.fingerprint;
  if (!cursor.parent || fingerprint)
    tick.commands.push({ type: 'step-succeeded', label: stepLabel(cursor), fingerprint });
  if (fingerprint) step.fingerprint = undefined;
  endStep(tick, cursor, 'success', 'success');
}

export function fail(tick: Tick, cursor: Cursor, cause: Cause) {
  const { node, parent } = cursor;
  log(tick, cursor, 'error', () => cause.message + (node.step.ignoreError ? ' (ignored)' : ''));
  if (parent?.node.step.type === 'chain' && parent.node.step.alertOn?.includes('failure')) {
    tick.commands.push({ type: 'alert', message: `The task "${node.name}" failed: ${cause.message}` });
  }
  const signal = node.step.ignoreError ? 'success' : node.handlesError ? 'error' : 'blocked';
  endStep(tick, cursor, 'error', signal, cause);
  if (signal === 'blocked' && preference(layersAt(tick, cursor), 'stopOnFailure')) {
    const noun = isChainTask(cursor) ? 'task' : 'step';
    const stopped = { code: 'stopped-on-failure', message: `Stopped because the ${noun} "${node.name}" failed.` };
    for (const scope of parent ? innerScopes(parent) : [cursor]) cancelScope(tick, scope, stopped);
  }
}

export function cancelScope(tick: Tick, scope: Scope, cause: Cause) {
  for (let position = 0; scope.frame.open > 0; position++) {
    const cursor = cursorAt(scope, position);
    if (!cursor.step.signal) endStep(tick, cursor, 'cancelled', 'blocked', cause);
  }
}
