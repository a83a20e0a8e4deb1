import { Command, InvalidArgumentError, Option } from 'commander';
import manifest from '../package.json' with { type: 'json' };
import { outputMode } from './terminal.ts';

const wholeNumber = (min: number, max: number) => (text: string) => {
  if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
  throw new InvalidArgumentError(`Give a whole number from ${min} to ${max}.`);
};
const port = wholeNumber(0, 65_535);

function collectPairs(text: string, earlier: Record<string, string> = {}) {
  const [, name, value] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  if (name === undefined) throw new InvalidArgumentError('Write it as name=value.');
  return { ...earlier, [name]: value! };
}

const allowHost = () =>
  new Option(
    '--allow-host <host[:port]>',
    'let connections and calls reach a private or loopback address (repeatable)',
  ).argParser((host: string, hosts: string[] = []) => [...hosts, host]);
const local = () =>
  new Option('--local', 'use a throw-away server, even if you are logged in').conflicts(['server', 'workspace']);
const definitionsFile = ['[file]', 'a definitions file, or a folder with a millrace.yaml', 'millrace.yaml'] as const;
const prune = ['--prune', 'also delete definitions that the file lacks, in the sections that it has'] as const;
const runArgument = ['<run>', "a run's id, or a job's name for its newest run"] as const;
const detach = ['--detach', 'print its id and exit, without waiting'] as const;

export const program = new Command('millrace')
  .description("Keeps analysts' data fresh.")
  .version(manifest.version)
  .enablePositionalOptions()
  .exitOverride()
  .hook('preAction', (_, command) => {
    outputMode.isJson = command.opts().json === true;
    // Some commands pass their other options on to the server.
    delete command.opts().json;
  });

const command = (name: string, description: string) => program.command(name).description(description);

// Each command's code is loaded on use, which keeps start-up fast.

command('serve', 'run the service on this machine, with all state in one folder')
  .option('--port <number>', 'the port on 127.0.0.1; 0 picks a free one', port, 8787)
  .option('--data <folder>', 'the folder for all state', '.millrace')
  .addOption(allowHost())
  .option('--demo', 'create a demo workspace on the first start, and print a link that signs you in')
  .option('--no-patches', 'run Miniflare unpatched, which is slower and does not sync writes to disk')
  .option('--inspector-port <number>', "open the runtime's inspector, for profiling", port)
  .action(async (options) => (await import('./commands/serve.ts')).serve(options));

command('login', 'save a key, typed or read from standard input, and make its server the current one')
  .argument('[url]', 'by default the current server, or else http://127.0.0.1:8787')
  .option('--create <workspace>', "with the operator's key, create a workspace and log in as its owner")
  .action(async (url, options) => (await import('./commands/login.ts')).login(url, options));

command('use', 'list the workspaces that you are logged in to on a server, or switch to one')
  .argument('[workspace]', 'its name or id')
  .action(async (workspace, options) => (await import('./commands/login.ts')).use(workspace, options));

command('logout', 'forget the key of the current workspace').action(async (options) =>
  (await import('./commands/login.ts')).logout(options),
);

command(
  'run',
  'apply a definitions file, run a job and write its exports to ./exports; uses a throw-away server if you are not logged in',
)
  .argument('<file>', 'a definitions file or its folder; or, if you are logged in, the name of a job on the server')
  .argument('[job]', 'the job to run, if the file has several')
  .option('--var <name=value>', 'set a variable of the job, to text or JSON (repeatable)', collectPairs)
  .option('--from <day>', 'the first day of the date range, as 2027-01-03')
  .option('--to <day>', 'the last day; --from or --to alone means one day')
  .option('--test', 'do a test run, which changes nothing on the server and does not apply the file')
  .option('--rows <number>', 'in a test, read only this many rows of each input; by default all', wholeNumber(1, 1e12))
  .option('--accept-columns', 'in a test, go on although the columns of a guarded input have changed')
  .option('--approve', 'approve every step that waits for approval')
  .option('--no-exports', 'leave the exports on the server')
  .option(...detach)
  .addOption(local())
  .addOption(allowHost())
  .action(async (file, job, options) => (await import('./commands/run.ts')).run(file, job, options));

command('validate', 'check a definitions file without changing anything, against the current server if there is one')
  .argument(...definitionsFile)
  .addOption(local())
  .action(async (file, options) => (await import('./commands/definitions.ts')).validate(file, options));

command('diff', 'show what apply would change')
  .argument(...definitionsFile)
  .option(...prune)
  .action(async (file, options) => (await import('./commands/definitions.ts')).diff(file, options));

command('apply', 'check a definitions file, and save what differs')
  .argument(...definitionsFile)
  .option(...prune)
  .action(async (file, options) => (await import('./commands/definitions.ts')).apply(file, options));

command('export', "write the workspace's definitions to a file for apply, without their secrets")
  .option('-o, --output <file>', 'YAML, or JSON if it ends in .json; by default standard output')
  .option('--data', 'also write the datasets beside it, as Parquet, except those that jobs publish')
  .action(async (options) => (await import('./commands/export.ts')).exportDefinitions(options));

command('upload', 'load files as datasets, or put them in the inbox; an interrupted upload resumes')
  .argument('<files...>', 'files; folders too, for the inbox; - is standard input')
  .option('--to <target>', "a dataset, inbox:PATH or inbox:FOLDER/; by default the dataset with the file's name")
  .option('--mode <mode>', 'the process mode, such as keep, which adds rows; by default the file replaces all rows')
  .option('--write <strategy>', 'one of upsert, insert-when-not-matched or insert-all')
  .option('--identifiers <columns>', 'the columns that identify a row, comma-separated')
  .option('--max-rejected <rows>', 'skip up to this many unreadable rows, or a share such as 1%')
  .option('--encoding <label>', 'such as windows-1252; by default UTF-8')
  .option('--sheet <sheet>', "a workbook's sheet, by name or position")
  .option('--redetect', "detect the sheet, options and column types again, instead of keeping the dataset's")
  .option('--set <name=value>', 'any other parse option, such as dateFormat=dd/MM/yyyy (repeatable)', collectPairs)
  .action(async (files, options) => (await import('./commands/upload.ts')).upload(files, options));

command('download', 'write a dataset, or a file of the inbox or the exports, to a local file')
  .argument('<source>', 'a dataset, inbox:PATH or exports:PATH; or run:ID, for the rejected rows that stopped a run')
  .option('-o, --output <file>', 'a file, whose extension sets the format, or a folder; - is standard output')
  .option('--format <format>', 'one of csv, tsv, json, ndjson, xlsx, parquet or arrow')
  .option('--version <number>', 'by default the latest', wholeNumber(1, 1e9))
  .option('--run <id>', 'with exports:PATH, the file as this run exported it')
  .option('--rejects', 'download the rejected rows, with the reasons')
  .option('--set <name=value>', 'any other format option, such as separator=; (repeatable)', collectPairs)
  .action(async (source, options) => (await import('./commands/download.ts')).download(source, options));

command('jobs', 'list jobs, each with its next run or the reason why its triggers will not fire')
  .argument('[job]', 'show why this job is not running, and the state of each of its triggers')
  .action(async (job, options) => (await import('./commands/status.ts')).jobs(job, options));

command('events', 'list Events, each with its state and when it last fired').action(async (options) =>
  (await import('./commands/status.ts')).events(options),
);

command('runs', 'list runs, newest first')
  .argument('[job]', 'only the runs of this job')
  .option('--state <states>', 'such as error,over-limit')
  .option('--kind <kinds>', 'any of production, test and deploy, comma-separated')
  .option('--trigger <triggers>', 'what started them, such as schedule,event,retry')
  .option('--job-deleted', 'only the runs of jobs that have been deleted')
  .option('--since <time>', 'only runs started (or, failing that, queued) on or after this day (in UTC) or time')
  .option('--limit <number>', 'the maximum number of runs', wholeNumber(1, 100_000), 20)
  .action(async (job, options) => (await import('./commands/runs.ts')).runs(job, options));

command('logs', "print a run's log; with --json, one object per line")
  .argument(...runArgument)
  .option('-f, --follow', 'keep printing until the run ends, and exit with the same code as run')
  .option('--step <name>', "only this step's lines")
  .action(async (run, options) => (await import('./commands/runs.ts')).logs(run, options));

command('retry', 'start a run that resumes at the failed steps, and follow it')
  .argument(...runArgument)
  .option('--remedy <number>', "first apply the failed step's remedy with this number", wholeNumber(1, 100))
  .option('--step <name>', 'the step whose remedy to apply; by default the first that offers one')
  .addOption(
    new Option('--update', "first pin the failed steps to their projects' latest versions").conflicts('remedy'),
  )
  .option(...detach)
  .action(async (run, options) => (await import('./commands/runs.ts')).retry(run, options));

command('cancel', 'stop a run')
  .argument(...runArgument)
  .action(async (run, options) => (await import('./commands/runs.ts')).cancel(run, options));

command('approvals', 'list the steps that wait for approval')
  .argument('[job]', 'only those in the runs of this job, and in their child runs')
  .action(async (job, options) => (await import('./commands/approvals.ts')).approvals(job, options));

for (const decision of ['approve', 'reject'] as const) {
  command(decision, `${decision} a step that waits for approval`)
    .argument('<run>', "a run's id, or a job's name for its run that is waiting")
    .argument('[step]', 'the step, if several are waiting')
    .option('--comment <text>', "a comment for the run's log")
    .action(async (run, step, flags) =>
      (await import('./commands/approvals.ts')).decideStep(decision, run, step, flags),
    );
}

const existingBackfillOption = (flag: string, description: string) =>
  new Option(flag, description).conflicts(['from', 'to', 'daysPerRun', 'all', 'dryRun']);

command('backfill', 'run a job for each day of a range on which its datasets have no rows')
  .argument('<job>', "the job's name")
  .option('--from <day>', 'the first day, as 2027-01-03')
  .option('--to <day>', 'the last day')
  .option('--days-per-run <number>', 'how many days one run loads; by default 1', wholeNumber(1, 366))
  .option('--all', 'also reload the days that already have rows')
  .option('--dry-run', 'show the runs and their cost, without starting them')
  .option('--over-limit', 'start even if the guardrails will stop it part-way')
  .addOption(existingBackfillOption('--resume', "resume the job's last backfill, or follow it if it is running"))
  .addOption(existingBackfillOption('--cancel', "cancel the job's last backfill").conflicts('resume'))
  .option(...detach)
  .action(async (job, options) => (await import('./commands/backfill.ts')).backfill(job, options));

for (const each of program.commands) {
  if (!['serve', 'login'].includes(each.name()))
    each.option('--server <url>', 'the server to use; overrides MILLRACE_URL and the last login');
  if (!['serve', 'login', 'use'].includes(each.name()))
    each.option('--workspace <name>', 'a workspace you are logged in to; overrides MILLRACE_KEY and the current one');
  each.option('--json', 'print the result, or the error, as JSON on standard output');
}
