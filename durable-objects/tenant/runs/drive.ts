import { Buffer } from 'node:buffer';
import { compileSchedule } from '../../../core/calendar/schedule.ts';
import { Fault } from '../../../core/fault.ts';
import type { Run } from '../../../core/runs/run.ts';
import { withStepChange } from '../../../core/runs/task.ts';
import { advance, nextTickAt } from '../../../core/workflow/advance.ts';
import { findByAddress } from '../../../core/workflow/cursor.ts';
import type { Command, GraphEvent, RunContext } from '../../../core/workflow/protocol.ts';
import type { Cause } from '../../../core/workflow/state.ts';
import { takesCallback } from '../../../core/workflow/variables.ts';
import { logEvent } from '../../service-log.ts';
import { holdVersions, lastApproved, recordApproval } from '../catalogue/approvals.ts';
import { latestVisibleVersion } from '../catalogue/test-versions.ts';
import { requireRunnableChain } from '../jobs/check-chains.ts';
import { runPreferenceLayers } from '../jobs/preferences.ts';
import { compileTenantSchedule } from '../jobs/schedules.ts';
import { raiseAlert } from '../notifications/alerts.ts';
import { raiseApprovalAlert } from '../notifications/approval-alerts.ts';
import { jobVersion } from '../store/jobs.ts';
import { writeLog } from '../store/run-log.ts';
import { jobSendsCredentials, maskRunSecrets, recordSecrets } from '../store/run-secrets.ts';
import { findRun, saveRun } from '../store/runs.ts';
import { addTask, stopTask } from '../store/tasks.ts';
import { findTestDefinition } from '../store/test-definitions.ts';
import { setTimer } from '../store/timers.ts';
import type { Transaction } from '../store/transaction.ts';
import { jobNamesThat } from '../store/uses.ts';
import { recordPublication } from '../tasks/publish.ts';
import { passCallback } from '../tasks/signals.ts';
import { callbackUrl } from './callbacks.ts';
import { finishRun } from './finish.ts';

/** A SQLite row holds at most 2 MB. */
const maxStateBytes = 1_700_000;
/** A call of the graph engine that used its whole budget adds as much to `tx.effort` as starting this many runs. */
const effortOfFullTick = 100;

function runContext(tx: Transaction, run: Run): RunContext {
  const { id, job, trigger, scheduledFor, dateRange, files, approved } = run;
  const { timeZone, environments } = run.frozen!;
  const { definition } = jobVersion(run.jobVersionId);
  return {
    now: Math.max(tx.now, run.startedAt!),
    run: { id, job, trigger, scheduledFor, dateRange, files, approved, timeZone, startedAt: run.startedAt! },
    test: run.test,
    layers: runPreferenceLayers(run, definition, environments),
    environments,
    variableTypes: definition.variableTypes,
    nextOccurrence(schedule) {
      const calendar = schedule.calendar && findTestDefinition(run.test, 'calendars', schedule.calendar);
      const compiled = calendar
        ? compileSchedule(schedule, { timeZone, calendar, anchor: tx.now })
        : compileTenantSchedule(tx, { timeZone, ...schedule });
      return compiled.next(tx.now);
    },
    callbackUrl: (label) => callbackUrl(tx, id, label),
    latestVersion: (dataset) => latestVisibleVersion(run.test, dataset),
    checkChain: (step, tasks) => requireRunnableChain(tx, run, step, tasks),
    lastApproved: (step, dataset) => lastApproved(job, step, dataset),
  };
}

function executeCommand(tx: Transaction, run: Run, command: Command, isListenedTo = false) {
  switch (command.type) {
    case 'log':
      return writeLog(tx, run.id, command.level, `[${command.label}] ${maskRunSecrets(run, command.message)}`);
    case 'start-task': {
      const { type: _, label, variables, approved, serviceAccount, ...task } = command;
      const { id, job, dateRange, test, stepChange } = run;
      if (stepChange?.step === label) task.work = withStepChange(task.work, stepChange);
      const url = 'step' in task.work && takesCallback(task.work.step) ? callbackUrl(tx, id, label) : undefined;
      return void addTask(tx, {
        ...task,
        standby: run.frozen!.standby,
        run: {
          id,
          job,
          dateRange,
          test,
          step: label,
          startedAt: run.startedAt!,
          variables,
          approved,
          callbackUrl: url,
          serviceAccount,
        },
      });
    }
    case 'start-child':
      return tx.emit({ type: 'child-requested', parent: run, command });
    case 'pass-callback':
      return passCallback(tx, run.id, command.label, command.payload);
    case 'stop':
      stopTask(tx, run.id, command.label);
      return tx.emit({ type: 'step-stopped', runId: run.id, label: command.label });
    case 'step-succeeded':
      if (command.fingerprint) recordPublication(run.job, command.label, command.fingerprint);
      if (isListenedTo) tx.emit({ type: 'succeeded', run, step: command.label, quiet: command.quiet ?? false });
      return;
    case 'hold-versions':
      return holdVersions(run, command.versions);
    case 'approved':
      return recordApproval(run, command.step, command.dataset, command.version);
    case 'alert':
      if (!run.test) raiseAlert(tx, 'chain', run.job, run.id, maskRunSecrets(run, command.message));
  }
}

/** Ends a run whose state cannot advance as an error, and stops everything that it started. */
function abort(tx: Transaction, run: Run, code: string, message: string) {
  const { state, commands } = advance(
    jobVersion(run.jobVersionId).graph,
    run.graph!,
    { type: 'cancel', cause: { code, message } },
    runContext(tx, run),
  );
  run.graph = state;
  for (const command of commands) executeCommand(tx, run, command);
  finishRun(tx, run, 'error', { code, message });
}

function isOversized(value: unknown) {
  const text = JSON.stringify(value);
  return text.length * 3 > maxStateBytes && Buffer.byteLength(text) > maxStateBytes;
}

function recordEventSecrets(run: Run, event: GraphEvent) {
  if (event.type === 'callback') return recordSecrets(run, event.label.split('/').at(-1)!, { result: event.payload });
  if (!('address' in event)) return;
  const cursor = findByAddress({ graph: jobVersion(run.jobVersionId).graph, frame: run.graph!.root }, event.address);
  if (cursor) recordSecrets(run, cursor.node.name, event);
}

function withMaskedCause(run: Run, event: GraphEvent): GraphEvent {
  const clean = (cause: Cause) => ({ ...cause, message: maskRunSecrets(run, cause.message) });
  if ('cause' in event) return { ...event, cause: clean(event.cause) };
  return event.type === 'done' && event.problem ? { ...event, problem: clean(event.problem) } : event;
}

/** Passes an event to a running run's graph, executes the commands that the engine returns, and saves the run. */
export function driveRun(tx: Transaction, run: Run, event: GraphEvent, isFirst = false) {
  let next: ReturnType<typeof advance>;
  try {
    recordEventSecrets(run, event);
    next = advance(jobVersion(run.jobVersionId).graph, run.graph!, withMaskedCause(run, event), runContext(tx, run));
  } catch (error) {
    if (error instanceof Fault) throw error;
    logEvent('error', 'graph-engine-failed', { runId: run.id, error });
    return abort(tx, run, 'internal-error', 'The run stopped because of an internal error in Millrace.');
  }
  if (event.type !== 'cancel' && isOversized(next.state)) {
    const message = `The run's variables and results passed the limit of ${maxStateBytes / 1e6} MB together.`;
    return abort(tx, run, 'state-too-large', message);
  }
  run.graph = next.state;
  // An expression may have picked a credential out of an earlier result.
  if (jobSendsCredentials(run)) recordSecrets(run, '', {});
  const isListenedTo = !run.test && jobNamesThat('listens', 'job', run.job).length > 0;
  for (const command of next.commands) executeCommand(tx, run, command, isListenedTo);
  tx.effort += Math.floor(next.load * effortOfFullTick);
  const { outcome } = next.state;
  if (outcome) return finishRun(tx, run, outcome.state, outcome.cause);
  const asking = next.commands.flatMap((command) => (command.type === 'approval-requested' ? [command.label] : []));
  if (asking.length > 0 && !run.test) raiseApprovalAlert(tx, run, new Set(asking));
  setTimer('run', run.id, nextTickAt(next.state, tx.now));
  saveRun(tx, run, isFirst);
}

/** Passes an event to the run with this id. An event for a run that has ended is dropped. */
export function sendToRun(tx: Transaction, runId: string, event: GraphEvent) {
  const run = findRun(runId);
  if (run?.state === 'running') driveRun(tx, run, event);
}
