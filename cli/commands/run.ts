import { existsSync } from 'node:fs';
import type { RequestBody } from '../../core/api/client-types.ts';
import type { RunView } from '../../core/api/responses/runs.ts';
import { Fault } from '../../core/fault.ts';
import { jsonOrText } from '../../core/json.ts';
import type { DefinitionsFile } from '../../core/model/definitions-file.ts';
import { pluralize } from '../../core/pluralize.ts';
import { describeCut } from '../../core/runs/cut-inputs.ts';
import { createApprovalHandler } from '../approvals.ts';
import { type Client, idempotent } from '../client.ts';
import { changeHeading } from '../definitions/change.ts';
import { Plan } from '../definitions/plan.ts';
import { resolveDefinitions } from '../definitions/resolve.ts';
import { SavedDefinitions } from '../definitions/saved-definitions.ts';
import { readSource } from '../definitions/source.ts';
import { setExitCode, usageFault } from '../exit-codes.ts';
import { followRunLog } from '../follow.ts';
import { printRemedies } from '../remedies.ts';
import { downloadExports } from '../run-exports.ts';
import { print, printNote, printResult } from '../terminal.ts';
import { connectUnlessLocal, type TargetOptions, withThrowAwayServer } from '../throw-away.ts';

interface Options extends TargetOptions {
  var?: Record<string, string>;
  from?: string;
  to?: string;
  test?: boolean;
  rows?: number;
  acceptColumns?: boolean;
  approve?: boolean;
  detach?: boolean;
  exports: boolean;
}

function chooseJob(file: string, { jobs = {} }: DefinitionsFile, jobName: string | undefined): string {
  const names = Object.keys(jobs);
  const name = jobName ?? (names.length === 1 ? names[0] : undefined);
  if (name !== undefined && names.includes(name)) return name;
  const advice = jobName === undefined ? 'Name the job to run.' : `There is no job "${jobName}".`;
  const message = names.length === 0 ? `${file} has no jobs.` : `${advice} ${file} has: ${names.join(', ')}.`;
  throw new Fault('no-job', message);
}

/** Parses the text as JSON if it can. A number such as 1.50 or 1e3 stays text, since parsing would change it. */
function parseVariable(text: string) {
  const value = text === '' ? text : jsonOrText(text);
  return typeof value === 'number' && String(value) !== text ? text : value;
}

/** Starts a run, after waiting for any run of the job in progress. Applying a file may itself have triggered one. */
async function launchWhenIdle(client: Client, name: string, body: RequestBody<'POST /jobs/{name}/runs'>) {
  for (;;) {
    try {
      return await client.call('POST /jobs/{name}/runs', { name, body, ...idempotent() });
    } catch (error) {
      if (!(error instanceof Fault) || error.code !== 'already-running') throw error;
      const { liveRun } = await client.call('GET /jobs/{name}/status', { name }).catch(() => Promise.reject(error));
      if (!liveRun) continue;
      printNote(`${error.message} Waiting for it.`);
      await followRunLog(client, liveRun.id, { onText() {} });
    }
  }
}

function launchOptions(options: Options) {
  const { from = options.to, to = from } = options;
  const variables = Object.entries(options.var ?? {}).map(([name, text]) => [name, parseVariable(text)]);
  return {
    dateRange: from === undefined ? undefined : { from, to: to! },
    variables: variables.length > 0 ? Object.fromEntries(variables) : undefined,
    recordLimit: options.rows,
    acceptColumns: options.acceptColumns,
  };
}

async function launchAndFollow(client: Client, job: string, options: Options) {
  const body = { ...(options.test && ({ kind: 'test' } as const)), ...launchOptions(options) };
  const queued = options.detach
    ? client.call('POST /jobs/{name}/runs', { name: job, body, ...idempotent() })
    : launchWhenIdle(client, job, body);
  return followRun(client, await queued, options);
}

async function showPreviews(client: Client, { id, cuts }: RunView) {
  for (const { dataset, rowCount } of await client.list('GET /runs/{id}/previews', { id }))
    print(`In this test, "${dataset}" has ${pluralize(rowCount, 'row')}.`);
  if (cuts) print(`The test was cut. ${cuts.map(describeCut).join(' ')} Leave out --rows to test with all rows.`);
}

async function followRun(client: Client, queued: RunView, options: Options) {
  const { approve, detach, test } = options;

  if (detach) return printResult(queued, queued.id);
  if (!client.isThrowAway) print(`Run ${queued.id} of "${queued.job}": ${client.url}/runs/${queued.id}`);
  const run = await followRunLog(client, queued.id, { onPoll: createApprovalHandler(client, approve) });
  await printRemedies(client, run);
  if (test) await showPreviews(client, run);
  const exports =
    options.exports && !test
      ? await downloadExports(client, run).catch((error) => {
          if (!(error instanceof Fault) || error.details.status !== 403) throw error;
          printNote('This key may not read exports, so none was fetched.');
          return [];
        })
      : [];
  printResult({ ...run, exports });
  setExitCode(run.state === 'success' ? 'done' : 'negative');
}

export async function run(fileOrJob: string, jobName: string | undefined, options: Options) {
  if (!options.test && (options.rows || options.acceptColumns))
    throw usageFault('--rows and --accept-columns are for a test: add --test.');
  const server = await connectUnlessLocal(options);
  if (server && options.allowHost) throw usageFault('--allow-host is for a throw-away server: add --local.');
  if (!server && options.detach) throw usageFault('--detach does not work with a throw-away server. Log in first.');
  const isJob = jobName === undefined && !/[\\/]|^\.|\.(ya?ml|json)$/i.test(fileOrJob);
  // With a server, a bare name means a job, even if a folder has that name. To apply a file, the user gives a path.
  if (server && isJob) return launchAndFollow(server, fileOrJob, options);
  if (isJob && !existsSync(fileOrJob))
    throw new Fault('local-file', `${fileOrJob}: There is no such file. To run a job of a server, log in first.`);

  const source = readSource(fileOrJob);
  const saved = server && new SavedDefinitions(server);
  const file = await resolveDefinitions(source, saved, true);
  const job = chooseJob(source.file, file, jobName);
  if (saved) {
    const plan = await Plan.create(source, file, saved);
    if (options.test) {
      if (plan.changes.length > 0) print('Nothing is applied. Only this test sees these changes:');
      for (const change of plan.changes) print(changeHeading(change));
      return followRun(server, await plan.test(job, launchOptions(options)), options);
    }
    await plan.apply((change) => print(changeHeading(change)));
    return launchAndFollow(server, job, options);
  }
  await withThrowAwayServer(options, async (client) => {
    await (await Plan.create(source, file, new SavedDefinitions(client))).apply();
    await launchAndFollow(client, job, options);
  });
}
