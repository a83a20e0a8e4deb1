import type { ApiResponse } from '../../core/api/responses.ts';
import { type ConnectOptions, connect } from '../logins.ts';
import { type Colour, formatTable, localTime, printResult } from '../terminal.ts';

type Cell = readonly [Colour | undefined, string];

const plain = (text = ''): Cell => [undefined, text];
const time = (instant: string | undefined) => plain(instant && localTime(instant));
const heading = (...texts: string[]) => texts.map((text): Cell => ['dim', text]);

function nextFiring(willNotFire: { message: string } | undefined, at: string | undefined, otherwise: string): Cell {
  if (willNotFire) return ['yellow', `will not fire. ${willNotFire.message}`];
  return at ? time(at) : plain(otherwise);
}

function jobRow(job: ApiResponse<'JobSummary'>) {
  const { name, liveRun, lastState, lastFinishedAt, willNotFire, nextRunAt, triggerCount } = job;
  const next = nextFiring(willNotFire, nextRunAt, triggerCount > 0 ? 'on a trigger' : 'by hand');
  return [plain(name), plain(liveRun?.state ?? lastState), time(lastFinishedAt), next];
}

export async function jobs(name: string | undefined, options: ConnectOptions) {
  const client = connect(options);
  if (name === undefined) {
    const items = await client.list('GET /jobs', {});
    const table = formatTable([heading('JOB', 'STATE', 'LAST FINISHED', 'NEXT RUN'), ...items.map(jobRow)]);
    return printResult({ items }, ...(items.length > 0 ? table : ['There are no jobs.']));
  }
  const status = await client.call('GET /jobs/{name}/status', { name });
  const rows = status.triggers.map(({ text, willNotFire, nextAt, fired }) => [
    plain(text),
    nextFiring(willNotFire, nextAt, fired ? 'has fired' : 'waiting'),
  ]);
  const table = rows.length > 0 ? ['', ...formatTable([heading('TRIGGER', 'NEXT'), ...rows])] : [];
  printResult(status, ...status.why.map(({ message }) => message), ...table);
}

export async function events(options: ConnectOptions) {
  const items = await connect(options).list('GET /events', {});
  const rows = items.map(({ name, definition: { connection, path }, status }): Cell[] => [
    plain(name),
    plain(`${connection}:${path}`),
    time(status.lastFiredAt),
    status.state === 'failing' ? ['red', `failing. ${status.message}`] : plain(status.state),
  ]);
  const table = formatTable([heading('EVENT', 'WATCHES', 'LAST FIRED', 'STATE'), ...rows]);
  printResult({ items }, ...(items.length > 0 ? table : ['There are no Events.']));
}
