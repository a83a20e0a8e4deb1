import { Fault } from '../../core/fault.ts';
import { durationMs } from '../../core/model/duration.ts';
import { logLevels } from '../../core/model/preferences.ts';
import { defaultMaxCpu } from '../../core/model/script-options.ts';
import type { ScriptOutcome, ScriptRequest } from '../../core/runs/script-protocol.ts';
import type { WorkOf } from '../../core/runs/task.ts';
import type { Variables } from '../../core/workflow/state.ts';
import { scriptTargets } from '../../core/workflow/steps/script.ts';
import { isLogged } from '../../core/workflow/tick.ts';
import { viewVariables } from '../../core/workflow/view.ts';
import { sha256 } from '../../engine/library/parts/digest.ts';
import { jsonBytes, readJson, writeScratch } from '../../engine/library/parts/storage.ts';
import { dropCachedViews } from '../cached-views.ts';
import { mainModule } from '../scripts/isolate.ts';
import { runScript } from '../scripts/run-script.ts';
import { scriptHost } from '../scripts/script-host.ts';
import { changedVariables } from '../scripts/variables.ts';
import type { HandlerOutcome, TaskContext, TaskHandler } from '../task-context.ts';
import { toWriteContext } from './library-context.ts';
import { continueLoading, type LoadProgress } from './load-script-rows.ts';

/**
 * `alone` is set after the script's local process was killed, and is true if the next try needs its own process.
 * `returned` is the temporary storage key of the `ScriptResult`, once the script has finished.
 */
type Checkpoint = { alone?: boolean; returned?: string };
type Outcome = HandlerOutcome<'script'>;
type ScriptResult = { variables: Variables; loading: LoadProgress };

function scriptRequest(work: WorkOf<'script'>, { tenantId, run }: TaskContext): ScriptRequest {
  const { step, params, languageVersion, logLevel } = work;
  // Module state outlives a run, so an isolate is never shared across service accounts, or by test and real runs.
  const identity = [step.code, languageVersion, mainModule, run!.serviceAccount, run!.test !== undefined];
  return {
    isolate: `${tenantId}/${sha256(jsonBytes(identity))}`,
    code: step.code,
    languageVersion,
    cpuMs: durationMs(step.maxCpu ?? defaultMaxCpu),
    input: {
      params,
      variables: viewVariables(run!.variables),
      writes: scriptTargets(step).map(({ dataset }) => dataset),
      levels: logLevels.map((level) => [level, isLogged(level, logLevel)]),
    },
  };
}

function scriptFault(outcome: ScriptOutcome, { step }: WorkOf<'script'>): Fault {
  if (outcome.type === 'threw') return new Fault('script-failed', outcome.message.slice(0, 2000));
  if (outcome.type === 'out-of-memory')
    return new Fault('script-memory', 'The script ran out of memory. Read and write its rows in batches.');
  const limit = step.maxCpu ?? defaultMaxCpu;
  return new Fault('script-cpu', `The script computed for longer than its maxCpu of ${limit}.`);
}

async function loadRows(work: WorkOf<'script'>, context: TaskContext, returned: ScriptResult): Promise<Outcome> {
  const { variables } = returned;
  const loading = await continueLoading(work, context, returned.loading);
  const { todo, versions, rowsLoaded, problem } = loading;
  if (todo.length === 0) return { type: 'done', variables, versions, rowsLoaded, problem };
  const key = await writeScratch(toWriteContext(context), { variables, loading } satisfies ScriptResult);
  return { type: 'snooze', delayMs: 0, checkpoint: { returned: key } };
}

export const handleScript: TaskHandler<'script'> = async (work, context) => {
  const { alone, returned: key } = (context.checkpoint ?? {}) as Checkpoint;
  if (key) return loadRows(work, context, await readJson<ScriptResult>(context.store, key));

  if (work.flushCaches) await dropCachedViews(context, context.versions);
  const { handleCall, signal, spool, abortRequests } = scriptHost(work.step, context);
  const options = { callHost: handleCall, signal, alone: alone === true };
  const outcome = await runScript(context.env, scriptRequest(work, context), options).finally(() => {
    signal.throwIfAborted();
    abortRequests();
  });
  if (outcome.type === 'displaced') {
    context.log('warning', 'The process that ran this script had to be replaced, so the script starts again.');
    return { type: 'snooze', delayMs: 0, checkpoint: { alone: outcome.isSuspect || alone !== undefined } };
  }
  if (outcome.type !== 'returned') throw scriptFault(outcome, work);

  const variables = changedVariables(outcome.value, context.run!.variables);
  const returned: ScriptResult = { variables, loading: { todo: await spool.close(), versions: [] } };
  if (returned.loading.todo.length > 0)
    await context.saveCheckpoint({ returned: await writeScratch(toWriteContext(context), returned) });
  return loadRows(work, context, returned);
};
