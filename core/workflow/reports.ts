import type { JsonObject } from '../json.ts';
import { mergeApproved } from './approved-versions.ts';
import type { TableRows } from './chain-tables.ts';
import { beginChain } from './containers.ts';
import { type Cursor, isChainTask, stepLabel } from './cursor.ts';
import { startTask } from './delegate.ts';
import { endStep, fail, succeed } from './end-step.ts';
import type { CompletionReport } from './protocol.ts';
import type { Cause } from './state.ts';
import { log, type Tick } from './tick.ts';
import { assign } from './variables.ts';

const maxChainFieldLength = 600;

/** Adds fields to a step's result. A chain stores up to 1,000 results, so its tasks keep only their short fields. */
export function addResult(cursor: Cursor, result: JsonObject = {}) {
  const kept = Object.entries(result).filter(
    ([, value]) => !isChainTask(cursor) || JSON.stringify(value ?? null).length <= maxChainFieldLength,
  );
  cursor.step.result = { ...cursor.step.result, ...Object.fromEntries(kept) };
}

function startNextExport(tick: Tick, cursor: Cursor) {
  const { step } = cursor;
  const [work] = step.followUps?.todo ?? [];
  if (work) return startTask(tick, cursor, work);
  if (step.followUps?.failed.length === 0) step.followUps = undefined;
  succeed(tick, cursor);
}

/** Handles the successful end of a step's task or child run. */
export function acceptResult(tick: Tick, cursor: Cursor, report: CompletionReport) {
  const { step, node } = cursor;
  step.delegated = undefined;
  if (node.step.type === 'chain')
    return beginChain(tick, cursor, node.step, report.result as Record<string, TableRows>);
  step.problem ??= report.problem;
  if (step.followUps) {
    step.followUps.todo.shift();
    step.result = { ...step.result, exports: [step.result?.exports ?? [], report.result ?? {}].flat() };
    return startNextExport(tick, cursor);
  }
  addResult(cursor, report.result);
  step.unfinishedChild = report.unfinishedChild;
  step.approved = mergeApproved(step.approved, report.approved);
  assign(tick, cursor, Object.entries(report.variables ?? {}));
  if (report.unchanged) {
    log(tick, cursor, 'info', () => report.unchanged!.message);
    tick.commands.push({ type: 'step-succeeded', label: stepLabel(cursor), quiet: true });
    return endStep(tick, cursor, 'skipped', 'success', report.unchanged);
  }
  step.fingerprint = report.fingerprint;
  if (report.followUps?.length) step.followUps = { todo: report.followUps, failed: [] };
  startNextExport(tick, cursor);
}

/** A failed export does not undo its publish, so the step still succeeds, and the error is stored as its `problem`. */
export function acceptFailure(tick: Tick, cursor: Cursor, cause: Cause) {
  const { step } = cursor;
  step.delegated = undefined;
  if (!step.followUps) return fail(tick, cursor, cause);
  step.followUps.failed.push(step.followUps.todo.shift()!);
  step.problem = { code: 'export-failed', message: `Published, but not exported: ${cause.message}` };
  startNextExport(tick, cursor);
}
