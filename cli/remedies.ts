import { fromRejectsFile } from '../core/api/rejects-file.ts';
import type { RunView } from '../core/api/responses/runs.ts';
import { Fault, type RejectedRow } from '../core/fault.ts';
import type { JsonObject } from '../core/json.ts';
import { type Remedy, withChange } from '../core/remedy.ts';
import { flattenSteps } from '../core/workflow/view.ts';
import { type Client, catchNotFound } from './client.ts';
import type { UploadOptions } from './send-files.ts';
import { print } from './terminal.ts';

const maxRejectsShown = 10;

const shellQuote = (word: string) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`);
const commandLine = (words: string[], { flags }: Client) => ['millrace', ...words, ...flags].map(shellQuote).join(' ');

const asYaml = (change: JsonObject) =>
  Object.entries(change)
    .map(([name, value]) => `${name}: ${JSON.stringify(value)}`)
    .join(', ');

const formatReject = ({ source, line, cause, raw }: RejectedRow) =>
  `  ${source}, line ${line}: ${cause} | ${raw.replace(/\s+/g, ' ').slice(0, 100)}`;

function adviceLines(rejects: RejectedRow[], remedies: Remedy[], howTo: (remedy: Remedy, number: number) => string) {
  return [
    ...(rejects.length > 0 ? ['Rejected rows:', ...rejects.slice(0, maxRejectsShown).map(formatReject)] : []),
    ...(remedies.length > 0 ? ['Correct the data and try again, or go on in one of these ways.'] : []),
    ...remedies.flatMap((remedy, index) => [`  ${remedy.label}:`, `    ${howTo(remedy, index + 1)}`]),
  ];
}

/** An upload takes its parse options at the same level as its other options. */
const flattenParseOptions = ({ parse, ...rules }: JsonObject) => ({ ...rules, ...(parse as JsonObject) });

function rethrowWithAdvice(error: unknown, howTo: (change: JsonObject) => string): never {
  if (error instanceof Fault) {
    const { rejects = [], remedies = [] } = error.details;
    const advice = adviceLines(rejects, remedies, ({ change }) => howTo(flattenParseOptions(change)));
    error.message = [error.message, ...advice].join('\n');
  }
  throw error;
}

/** Rethrows an upload's error with a complete command for each remedy (a suggested fix). */
export async function rethrowUploadError(
  error: unknown,
  client: Client,
  path: string,
  to: string,
  used: UploadOptions,
) {
  const { fromQueryValue } = await import('../core/model/parse-options.ts');
  return rethrowWithAdvice(error, (change) => {
    const options = Object.entries(used).map(([name, text]) => [
      name,
      name in change ? fromQueryValue(name, String(text)) : text,
    ]);
    const flags = Object.entries(withChange(Object.fromEntries(options), change)).flatMap(([name, value]) => [
      '--set',
      `${name}=${typeof value === 'object' ? JSON.stringify(value) : value}`,
    ]);
    return commandLine(['upload', path, '--to', to, ...flags], client);
  });
}

/** Rethrows the error of a dataset in a definitions file, with the YAML to add for each remedy. */
export const rethrowDatasetError = (error: unknown, dataset: string) =>
  rethrowWithAdvice(error, (change) => `add to the dataset "${dataset}": ${asYaml(change)}`);

async function fetchRejects(client: Client, run: string, step: string): Promise<RejectedRow[]> {
  const request = { id: run, query: { step, limit: maxRejectsShown }, options: { format: 'json' } };
  return client.text('GET /runs/{id}/rejects', request).then(fromRejectsFile, (error) => {
    // The key may lack the right to download. The run's own message still shows the first rejected row.
    if (error instanceof Fault) return [];
    throw error;
  });
}

/** Prints the rejected rows and the remedies of each failed step of a run, and of its child runs. */
export async function printRemedies(client: Client, run: RunView) {
  if (run.retriedBy) return print(`It has been retried by the run ${run.retriedBy.id} (${run.retriedBy.state}).`);
  for (const { label: step, view } of flattenSteps(run.steps)) {
    const { state, remedies = [], hasRejects, result } = view;
    if (state !== 'error') continue;
    const child =
      typeof result?.runId === 'string' && (await catchNotFound(client.call('GET /runs/{id}', { id: result.runId })));
    if (child) await printRemedies(client, child);
    const canRetry = !client.isThrowAway && run.kind === 'production';
    const describeTarget = ({ projectStep, dataset }: Remedy) =>
      projectStep === undefined
        ? `${dataset === undefined ? '' : `the rules for "${dataset}" in `}the step "${step}"`
        : `step ${projectStep + 1} of the project`;
    const howTo = (remedy: Remedy, number: number) =>
      canRetry
        ? commandLine(['retry', run.id, '--step', step, '--remedy', String(number)], client)
        : `add to ${describeTarget(remedy)}: ${asYaml(remedy.change)}`;
    for (const line of adviceLines(hasRejects ? await fetchRejects(client, run.id, step) : [], remedies, howTo))
      print(line);
  }
}
