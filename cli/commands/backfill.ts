import type { ApiResponse } from '../../core/api/responses.ts';
import { Fault } from '../../core/fault.ts';
import type { DayRange } from '../../core/model/date-range.ts';
import { pluralize } from '../../core/pluralize.ts';
import { isFinal } from '../../core/runs/run.ts';
import type { Client } from '../client.ts';
import { setExitCode, usageFault } from '../exit-codes.ts';
import { type ConnectOptions, connect } from '../logins.ts';
import { progressBar } from '../progress.ts';
import { print, printResult, showStatus } from '../terminal.ts';

interface Options extends ConnectOptions {
  from?: string;
  to?: string;
  daysPerRun?: number;
  all?: boolean;
  dryRun?: boolean;
  overLimit?: boolean;
  resume?: boolean;
  cancel?: boolean;
  detach?: boolean;
}

type Backfill = ApiResponse<'Backfill'>;

const formatRange = ({ from, to }: DayRange) => (from === to ? from : `${from} to ${to}`);

const noFileLines = (ranges: DayRange[]) =>
  ranges.length > 0 ? [`There is no file for ${ranges.map(formatRange).join(', ')}.`] : [];

async function followBackfill(client: Client, started: Backfill, detach?: boolean) {
  if (detach) return printResult(started, started.id);
  let current = started;
  const progress = () => `${current.done} of ${pluralize(current.runs, 'run')}`;
  while (current.state === 'running') {
    showStatus(`${progressBar(current.done, current.runs)} ${progress()}  ${formatRange(current.next!)}`);
    const { state } = await client.call('GET /runs/{id}', { id: current.runId!, query: { wait: 30 } });
    if (isFinal(state)) current = await client.call('GET /backfills/{id}', { id: current.id });
  }

  const stoppedLines = () => [
    `The backfill stopped at ${formatRange(current.next!)}, after ${progress()}. ${current.message ?? ''}`,
    `Its log: millrace logs ${current.runId}`,
    `To go on: millrace backfill "${current.job}" --resume`,
  ];
  const lines = current.state === 'stopped' ? stoppedLines() : [`The backfill is ${current.state}: ${progress()}.`];
  printResult(current, ...lines, ...noFileLines(current.noFile));
  setExitCode(current.state === 'done' ? 'done' : 'negative');
}

async function resumeOrCancel(client: Client, job: string, { cancel, detach }: Options) {
  const [newest] = (await client.call('GET /jobs/{name}/backfills', { name: job })).items;
  if (!newest) throw new Fault('not-found', `The job "${job}" has no backfill.`, { status: 404 });
  const { id, state } = newest;
  if (cancel)
    return printResult(await client.call('POST /backfills/{id}/cancel', { id }), 'The backfill is cancelled.');
  const running = state === 'running' ? newest : await client.call('POST /backfills/{id}/resume', { id });
  return followBackfill(client, running, detach);
}

export async function backfill(job: string, options: Options) {
  const client = connect(options);
  if (options.resume || options.cancel) return resumeOrCancel(client, job, options);
  const { from, to, daysPerRun, all, dryRun, overLimit, detach } = options;
  if (!from || !to) throw usageFault('Give the first and last day with --from and --to.');
  const request = { name: job, body: { from, to, daysPerRun, only: all ? 'all' : 'missing' } } as const;
  const preview = await client.call('POST /jobs/{name}/backfills/preview', request);
  const { missing, ranges, cost, isComplete, remaining, fits, noFile, futureDays } = preview;
  const summary = `${pluralize(missing.length, 'day')} missing: ${pluralize(ranges.length, 'run')}, for ${isComplete ? '' : 'at least '}${pluralize(cost, 'guardrail count')}.`;
  const future = futureDays > 0 ? [`Left out: ${pluralize(futureDays, 'day')} after today.`] : [];
  const left = Math.min(...Object.values(remaining).map((count) => count ?? Infinity));
  const warning = `The guardrails leave ${left}, so it would stop part-way.`;
  if (dryRun || ranges.length === 0)
    return printResult(
      preview,
      ...ranges.map(formatRange),
      summary,
      ...noFileLines(noFile),
      ...future,
      ...(fits ? [] : [warning]),
    );
  if (!fits && !overLimit)
    throw new Fault('over-limit', `${summary} ${warning} Raise --days-per-run, or add --over-limit to start anyway.`);
  if (!detach) for (const line of [summary, ...future]) print(line);
  await followBackfill(client, await client.call('POST /jobs/{name}/backfills', request), detach);
}
