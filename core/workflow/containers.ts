import { listItems, type Value, valueFromJson, valueToJson } from '../expression/value.ts';
import { Fault } from '../fault.ts';
import type { ChainStep, ForEachStep } from '../model/step.ts';
import { approvedInFrame, mergeApproved, updateApproved } from './approved-versions.ts';
import { inlineRows, linkChain } from './chain.ts';
import type { TableRows } from './chain-tables.ts';
import { type Cursor, innerGraph, innerScopes } from './cursor.ts';
import { startTask } from './delegate.ts';
import { fail, succeed } from './end-step.ts';
import type { Graph } from './graph.ts';
import { workflowLimits } from './limits.ts';
import { packItems, takeItem } from './packed-items.ts';
import { resumeFrame } from './resume.ts';
import { type Body, type Frame, frameOutcome, iterationProblem, newFrame, type Variables } from './state.ts';
import { enqueueSteps, log, measureJson, routineLevel, type Tick } from './tick.ts';
import { evaluate, isTrue } from './variables.ts';

const maxFramesWithErrors = 100;
const loopLimitFault = (message: string) => new Fault('too-many-iterations', message);

function evaluateItems(tick: Tick, cursor: Cursor, { items }: ForEachStep): Value[] {
  const value = typeof items === 'string' ? evaluate(tick, cursor, items) : valueFromJson(items);
  const list = valueToJson(value) === null ? [] : listItems(value);
  if (!list) throw new Fault('type-mismatch', `The items "${items}" are not a list.`);
  const { iterations, itemsLength } = workflowLimits;
  if (list.length <= iterations && measureJson(tick, list) <= itemsLength) return list;
  throw loopLimitFault(`A loop takes at most ${iterations} items, of ${itemsLength} characters together.`);
}

/** A retry keeps the failed run's items. If the list was edited, unfinished iterations get their items from it. */
function beginForEach(tick: Tick, cursor: Cursor, step: ForEachStep) {
  const itemsFrom = typeof step.items === 'string' ? step.items : undefined;
  const body = cursor.step.body ?? { frames: [], begun: 0 };
  if (itemsFrom !== undefined && itemsFrom === body.itemsFrom) return;
  const items = evaluateItems(tick, cursor, step);
  body.frames = body.frames.flatMap((frame) => {
    const item = items[frame.index];
    if (item === undefined) return [];
    const isSame = JSON.stringify(item) === JSON.stringify(frame.variables[step.variable]);
    return isSame ? frame : newFrame(frame.index, cursor.node.body!.names, { [step.variable]: item });
  });
  cursor.step.body = { ...body, items: packItems(items), itemsFrom, begun: Math.min(body.begun, items.length) };
}

/** If the chain's `first` or `next` table is a dataset, a task reads it first, and its rows arrive in `tables`. */
export function beginChain(tick: Tick, cursor: Cursor, step: ChainStep, tables?: Record<string, TableRows>) {
  const [first, next] = [inlineRows(step, 'first') ?? tables?.first, inlineRows(step, 'next') ?? tables?.next];
  if (!first || !next) return startTask(tick, cursor, { kind: 'read-chain', step });
  const { earlierTasks } = cursor.step;
  const links = linkChain(step, first, next);
  tick.context.checkChain(step, links.tasks);
  cursor.step.body = { frames: [], begun: earlierTasks ? 1 : 0, links };
  if (earlierTasks) cursor.step.body.frames = [resumeFrame(innerGraph(cursor), earlierTasks)];
  cursor.step.earlierTasks = undefined;
  enterContainer(tick, cursor);
}

/** Begins a container: a loop or a chain, which holds other steps. */
export function beginContainer(tick: Tick, cursor: Cursor) {
  const { step } = cursor.node;
  if (step.type === 'chain') return beginChain(tick, cursor, step);
  if (step.type === 'for-each') beginForEach(tick, cursor, step);
  cursor.step.body ??= { frames: [], begun: 0 };
  enterContainer(tick, cursor);
}

/** Starts running a container's body, including any frames that a retry has carried over. */
function enterContainer(tick: Tick, cursor: Cursor) {
  for (const scope of innerScopes(cursor)) enqueueSteps(tick, scope, [...scope.graph.nodes.keys()]);
  advanceContainer(tick, cursor);
}

/** Returns the variables of the next frame (one iteration's state), or undefined if none should begin now. */
function nextIteration(tick: Tick, cursor: Cursor, running: number): Variables | undefined {
  const { step } = cursor.node;
  const { begun, items } = cursor.step.body!;
  if (step.type === 'for-each') {
    const isDue = running < (step.concurrency ?? 1) && begun < items!.count;
    return isDue ? { [step.variable]: takeItem(items!, begun) } : undefined;
  }
  if (step.type !== 'while') return begun === 0 ? {} : undefined;
  if (running > 0 || !isTrue(tick, cursor, step.when)) return undefined;
  if (begun !== step.maxIterations) return {};
  throw loopLimitFault(`The condition still holds after ${begun} iterations, the most that this loop allows.`);
}

/** Drops finished iterations, which keeps a loop's state bounded however long it runs. */
function dropFinishedFrames(body: Body) {
  let framesWithErrors = 0;
  body.frames = body.frames.filter((frame, at, frames) => {
    if (frame.open > 0 || at === frames.length - 1) return true;
    const { state } = frameOutcome(frame);
    if (state === 'error' || (state !== 'success' && framesWithErrors++ < maxFramesWithErrors)) return true;
    body.pastTrouble ??= iterationProblem(frame);
    body.approved = mergeApproved(body.approved, approvedInFrame(frame));
    return false;
  });
}

function countIteration({ state }: Tick, graph: Graph) {
  const { iterations, loopSteps } = workflowLimits;
  state.loopSteps += graph.names.length;
  if (++state.iterations <= iterations && state.loopSteps <= loopSteps) return;
  const limit = state.iterations > iterations ? `${iterations} loop iterations` : `${loopSteps} steps in loops`;
  throw loopLimitFault(`The run passed its limit of ${limit}.`);
}

/** Begins the frames that are due, and ends the loop or chain when no frame is running. */
export function advanceContainer(tick: Tick, cursor: Cursor) {
  const body = cursor.step.body!;
  const graph = innerGraph(cursor);
  // If a dataset was approved before the loop, later iterations read the versions that earlier ones wrote.
  for (const frame of cursor.step.approved ? body.frames : [])
    if (frame.open === 0) cursor.step.approved = updateApproved(cursor.step.approved, approvedInFrame(frame));
  dropFinishedFrames(body);
  let running = body.frames.filter((frame) => frame.open > 0).length;
  const failed = body.frames.find((frame) => frame.open === 0 && frameOutcome(frame).state === 'error');

  while (!failed && !body.broken) {
    const variables = nextIteration(tick, cursor, running);
    if (!variables) break;
    countIteration(tick, graph);
    const frame = newFrame(body.begun++, graph.names, variables);
    body.frames.push(frame);
    running++;
    enqueueSteps(tick, { graph, frame, parent: cursor }, graph.roots);
  }
  if (running === 0) endContainer(tick, cursor, failed);
}

function endContainer(tick: Tick, cursor: Cursor, failed: Frame | undefined) {
  const { step, node } = cursor;
  const body = step.body!;
  const frameCause = (frame: Frame) => (body.links ? frameOutcome(frame).cause : iterationProblem(frame));
  if (node.step.type === 'chain') {
    const tasks = body.frames[0]!.steps;
    const count = (state: string) => tasks.filter((task) => task.state === state).length;
    const [succeeded, failures, blocked] = [count('success'), count('error'), count('blocked')];
    const message = `The chain "${node.name}" ended: ${succeeded} of ${tasks.length} tasks succeeded, ${failures} failed and ${blocked} were blocked.`;
    step.result = { tasks: tasks.length, succeeded, failed: failures, blocked };
    log(tick, cursor, 'info', () => message);
    if (node.step.alertOn?.includes('end')) tick.commands.push({ type: 'alert', message });
  } else {
    step.result = { iterations: body.begun };
    log(tick, cursor, routineLevel(cursor), () => `Ended after ${body.begun} iterations.`);
  }
  if (failed) return fail(tick, cursor, frameCause(failed)!);
  step.problem = body.frames.map(frameCause).find(Boolean) ?? body.pastTrouble;
  if (!step.problem) body.items &&= packItems([]);
  succeed(tick, cursor);
}
