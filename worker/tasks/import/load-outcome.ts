import { Fault } from '../../../core/fault.ts';
import type { JsonObject } from '../../../core/json.ts';
import type { DatasetSettings } from '../../../core/model/dataset.ts';
import type { ImportRules, LoadRules } from '../../../core/model/load-rules.ts';
import type { ParseOptions } from '../../../core/model/parse-options.ts';
import type { VersionContent } from '../../../core/model/version.ts';
import { schemaDifference } from '../../../core/recipe/schema-difference.ts';
import type { WorkOf } from '../../../core/runs/task.ts';
import { type FileImport, type ImportResult, readFiles } from '../../../engine/library/import/import-files.ts';
import type { LoadResult } from '../../../engine/library/load/finish-load.ts';
import type { Load } from '../../../engine/library/load/load.ts';
import { sha256 } from '../../../engine/library/parts/digest.ts';
import { resolveRuleColumns } from '../../../engine/typing/headings.ts';
import { omitOptions } from '../../../engine/typing/remembered-settings.ts';
import { originParseSettings } from '../../prior-state.ts';
import { type HandlerOutcome, inputVersion, type TaskContext } from '../../task-context.ts';
import { toWriteContext, workBudgetBytes } from '../library-context.ts';

const count = (value: number) => value.toLocaleString('en');

const maxColumnChanges = 30;

const countLabels = {
  outOfRange: 'out of range',
  rejected: 'rejected',
  duplicates: 'dropped as duplicates',
  matched: 'matched and dropped',
  replaced: 'replaced',
  removed: 'removed',
};

/** Returns the limit on unreadable rows. Without `maxRejected` the limit is 0, or none if `isLenient` is true. */
export function rejectLimitFor({ maxRejected, parse }: ImportRules & { parse?: ParseOptions }, isLenient = false) {
  if (isLenient && maxRejected === undefined) return undefined;
  return { max: maxRejected ?? 0, columnNullWords: parse?.columnNullWords };
}

/** A digest that identifies a set of parse options. `redetect` is left out, since it does not describe the file. */
export const optionsDigest = (parse: ParseOptions = {}) =>
  sha256(JSON.stringify(Object.entries(omitOptions(parse, ['redetect'])).sort())).slice(0, 12);

/** Maps the rules' column names to the dataset's names, unless the `redetect` option discards the dataset's columns. */
export function inDatasetNames<Rules extends LoadRules>(
  rules: Rules,
  base?: VersionContent,
  parse?: ParseOptions,
): Rules {
  return !base || parse?.redetect ? rules : resolveRuleColumns(rules, base.columns);
}

export function datasetSettings({ step: { from, parse, description }, manual }: WorkOf<'import'>): DatasetSettings {
  // The runs that repeat a manual import reuse the settings that it detected.
  const repeated = { from: from!, parse: parse && omitOptions(parse, ['redetect']) };
  const isRemembered = manual !== undefined && manual.remember !== false;
  return { ...(description !== undefined && { description }), ...(isRemembered && { manual: repeated }) };
}

/** Logs a finished load and returns the task's outcome, which has a new dataset version unless nothing changed. */
export function loadOutcome(
  context: TaskContext,
  { dataset, base, rules }: Load,
  { content, idle, counts, messages, problem, ...found }: LoadResult & Partial<ImportResult>,
  origin: JsonObject,
  settings: DatasetSettings,
): Extract<HandlerOutcome<'import'>, { type: 'done' }> {
  for (const message of messages) context.log('notice', message);
  if (idle) {
    context.log('info', 'There is nothing new to load.');
    return { type: 'done', result: { dataset, counts, fileCount: 0, messages } };
  }
  if (content.columns.length === 0)
    throw new Fault('no-columns', 'The source is empty: it has neither rows nor a header.');
  const others = Object.entries(countLabels).flatMap(([key, words]) => {
    const rows = counts[key as keyof typeof countLabels];
    return rows > 0 ? [`, ${count(rows)} ${words}`] : [];
  });
  context.log('info', `Rows: ${count(counts.read)} read, ${count(counts.loaded)} loaded${others.join('')}.`);
  // A manual load has no run that could end with errors, so its result must report the rejected rows.
  const result = { counts, messages: problem && !context.run ? [problem, ...messages] : messages, ...found };
  const changes = base ? schemaDifference(base.columns, content.columns).slice(0, maxColumnChanges) : [];
  const columnChanges = changes.length > 0 && { columnChanges: changes };
  // A job that automates a manual load starts from the same rules.
  const { mode, write, identifiers, dateColumn } = rules;
  const manualRules = !context.run && (mode || write) && { rules: { mode, write, identifiers, dateColumn } };
  return {
    type: 'done',
    result: { fileCount: 0, ...result },
    rowsLoaded: counts.loaded,
    versions: [{ ...content, dataset, origin: { ...origin, ...manualRules, ...columnChanges, ...result }, settings }],
    problem: problem ? { code: 'rows-rejected', message: problem } : undefined,
  };
}

type ImportRequest = Omit<FileImport, 'workBytes'>;

/** Reads as much of an import's files as one invocation allows. */
export async function continueImport(context: TaskContext, load: Load, request: ImportRequest, progress?: string) {
  const earlierMemory = () => originParseSettings(context.tenant, inputVersion(context, load.dataset));
  const budgeted = { ...request, earlierMemory, workBytes: workBudgetBytes(context) };
  const outcome = await readFiles(toWriteContext(context), load, budgeted, progress);
  if (!('checkpoint' in outcome)) return outcome;
  if (outcome.rowsRead > 0) context.log('info', `${count(outcome.rowsRead)} rows read so far.`);
  else context.log('info', 'Later rows changed the type of a column, so all are read again.');
  return outcome;
}
