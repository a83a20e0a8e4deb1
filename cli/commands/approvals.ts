import { Fault } from '../../core/fault.ts';
import { sendDecision } from '../approvals.ts';
import { type ConnectOptions, connect } from '../logins.ts';
import { formatTable, localTime, printResult } from '../terminal.ts';
import { findRun } from './runs.ts';

export async function approvals(job: string | undefined, target: ConnectOptions) {
  const client = connect(target);
  const items = await client.list('GET /approvals', { query: { job } });
  if (items.length === 0 && job !== undefined) await client.call('GET /jobs/{name}', { name: job });
  const heading = ['RUN', 'JOB', 'STEP', 'SINCE', 'MESSAGE'].map((text) => ['dim', text] as const);
  const rows = items.map(({ runId, job, kind, step, since, message = '' }) =>
    [runId, kind === 'test' ? `${job} (test)` : job, step, localTime(since), message.replace(/\s+/g, ' ')].map(
      (text) => [undefined, text] as const,
    ),
  );
  printResult({ items }, ...(rows.length > 0 ? formatTable([heading, ...rows]) : ['Nothing waits for approval.']));
}

export async function decideStep(
  decision: 'approve' | 'reject',
  idOrJob: string,
  step: string | undefined,
  options: ConnectOptions & { comment?: string },
) {
  const client = connect(options);
  const { id } = await findRun(client, idOrJob);
  // A job's newest run need not be the one that waits: it may have been skipped because of that one.
  const open = await client.list('GET /approvals', { query: id === idOrJob ? { run: id } : { job: idOrJob } });
  const matching = open.filter((each) => step === undefined || each.step === step);
  // A child run may have a step of the same name, and is named by its own id.
  const own = step === undefined ? [] : matching.filter(({ runId }) => runId === idOrJob);
  const [approval, another] = own.length > 0 ? own : matching;
  if (open.length === 0) throw new Fault('not-waiting', `The run ${id} waits for no approval.`);
  if (!approval || another) {
    const isOneRun = open.every(({ runId }) => runId === open[0]!.runId);
    const choices = open.map((each) => `${isOneRun ? '' : `${each.runId} `}"${each.step}"`).join(', ');
    throw new Fault('not-waiting', `Name the ${isOneRun ? 'step' : 'run and the step'}: ${choices}.`);
  }
  const done = decision === 'approve' ? 'Approved' : 'Rejected';
  const decided = await sendDecision(client, { run: approval.runId, step: approval.step }, decision, options.comment);
  printResult(decided, `${done} "${approval.step}" in the run ${approval.runId}.`);
}
