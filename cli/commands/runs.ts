import type { RunView } from '../../core/api/responses/runs.ts';
import { Fault } from '../../core/fault.ts';
import { createApprovalHandler } from '../approvals.ts';
import { type Client, catchNotFound, idempotent } from '../client.ts';
import { setExitCode, usageFault } from '../exit-codes.ts';
import { followRunLog, printLog } from '../follow.ts';
import { type ConnectOptions, connect } from '../logins.ts';
import { printRemedies } from '../remedies.ts';

import {
  type Colour,
  formatDuration,
  formatTable,
  localTime,
  outputMode,
  print,
  printNote,
  printResult,
} from '../terminal.ts';

/** Finds a run by its id, or a job's newest run by the job's name. */
export async function findRun(client: Client, idOrJob: string): Promise<RunView> {
  const run = await catchNotFound(client.call('GET /runs/{id}', { id: idOrJob }));
  const [newest] = run ? [] : await client.list('GET /runs', { query: { job: idOrJob } }, 1);
  if (run || newest) return run ?? client.call('GET /runs/{id}', { id: newest!.id });
  throw new Fault('not-found', `There is no run "${idOrJob}", and no job of that name has run.`, { status: 404 });
}

const stateColours: Partial<Record<RunView['state'], Colour>> = {
  success: 'green',
  running: 'cyan',
  error: 'red',
  'over-limit': 'red',
  'completed-with-errors': 'yellow',
};

function tableRow({ id, job, kind, state, reason, trigger, queuedAt, startedAt, finishedAt, cuts }: RunView) {
  const elapsedMs = (finishedAt ? Date.parse(finishedAt) : Date.now()) - Date.parse(startedAt ?? queuedAt);
  const name = kind === 'production' ? job : `${job} (${kind}${cuts ? ', cut' : ''})`;
  const outcome = reason ? `${state} (${reason})` : state;
  const duration = startedAt ? formatDuration(Math.max(0, elapsedMs)) : '';
  const cells = [id, name, outcome, trigger, localTime(startedAt ?? queuedAt), duration];
  return cells.map((text, at) => [at === 2 ? stateColours[state] : undefined, text] as const);
}

type Filter = ConnectOptions & {
  state?: string;
  kind?: string;
  trigger?: string;
  jobDeleted?: boolean;
  since?: string;
  limit: number;
};

export async function runs(job: string | undefined, { server, workspace, limit, since, ...filter }: Filter) {
  const client = connect({ server, workspace });
  const items = await client.list('GET /runs', { query: { job, startedAfter: since, ...filter } }, limit);
  // A deleted job still has its history, so a missing job is an error only when there are no runs to show.
  if (items.length === 0 && job !== undefined && (await client.list('GET /runs', { query: { job } }, 1)).length === 0)
    await client.call('GET /jobs/{name}', { name: job });
  const heading = ['RUN', 'JOB', 'STATE', 'TRIGGER', 'STARTED', 'TOOK'].map((text) => ['dim', text] as const);
  const lines = items.length > 0 ? formatTable([heading, ...items.map(tableRow)]) : ['There are no such runs.'];
  printResult({ items }, ...lines);
}

function printLogAsJson(text: string) {
  for (const [, at, level, message] of text.matchAll(/^(\S+) (\w+) +(.*(?:\n {4}.*)*)/gm))
    console.log(JSON.stringify({ at, level: level!.toLowerCase(), message: message!.replaceAll('\n    ', '\n') }));
}

export async function logs(idOrJob: string, options: ConnectOptions & { follow?: boolean; step?: string }) {
  const client = connect(options);
  let run = await findRun(client, idOrJob);
  const { step } = options;
  const onText = outputMode.isJson ? printLogAsJson : printLog;
  if (options.follow) {
    run = await followRunLog(client, run.id, { step, onText, onPoll: createApprovalHandler(client) });
    setExitCode(run.state === 'success' ? 'done' : 'negative');
  } else onText(await client.text('GET /runs/{id}/log', { id: run.id, query: { step } }));
  if (run.finishedAt && step === undefined) await printRemedies(client, run);
}

type RetryOptions = ConnectOptions & { detach?: boolean; remedy?: number; step?: string; update?: boolean };

async function requestRetry(client: Client, id: string, { remedy, step, update }: RetryOptions) {
  if (remedy !== undefined)
    return client.call('POST /runs/{id}/remedy', { id, body: { remedy, step }, ...idempotent() });
  if (update) return client.call('POST /runs/{id}/update-and-retry', { id, ...idempotent() });
  for (const { job, project, pinned, latest } of (await client.call('GET /runs/{id}/retry', { id })).outdatedPins)
    printNote(
      `"${job}" is pinned to version ${pinned} of "${project}". To use version ${latest}, retry with --update.`,
    );
  return client.call('POST /runs/{id}/retry', { id, ...idempotent() });
}

export async function retry(idOrJob: string, options: RetryOptions) {
  const { remedy, step } = options;
  if (step !== undefined && remedy === undefined)
    throw usageFault('--step selects the step whose remedy to apply, so it needs --remedy.');
  const client = connect(options);
  const { id } = await findRun(client, idOrJob);
  const queued = await requestRetry(client, id, options);
  if (options.detach) return printResult(queued, queued.id);
  print(`Run ${queued.id} of "${queued.job}": ${client.url}/runs/${queued.id}`);
  const run = await followRunLog(client, queued.id, { onPoll: createApprovalHandler(client) });
  await printRemedies(client, run);
  printResult(run);
  setExitCode(run.state === 'success' ? 'done' : 'negative');
}

export async function cancel(idOrJob: string, target: ConnectOptions) {
  const client = connect(target);
  const run = await client.call('POST /runs/{id}/cancel', { id: (await findRun(client, idOrJob)).id });
  printResult(run, `Cancelled the run ${run.id} of "${run.job}".`);
}
