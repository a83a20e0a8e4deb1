import { Fault } from '../../core/fault.ts';
import type { DatasetSettings } from '../../core/model/dataset.ts';
import { modeOf } from '../../core/model/load-rules.ts';
import type { Source } from '../../core/model/source.ts';
import { compilePathPattern } from '../../core/path-pattern.ts';
import type { TaskOutcome, WorkOf } from '../../core/runs/task.ts';
import { sha256 } from '../../engine/library/digest.ts';
import type { Load } from '../../engine/library/load.ts';
import { readJson, writeScratch } from '../../engine/library/storage.ts';
import { VersionWriter } from '../../engine/library/version-writer.ts';
import { dropCachedViews } from '../cached-views.ts';
import type { DatabaseConnector, FileConnector } from '../connectors/connector.ts';
import { type FoundFile, findFiles } from '../connectors/find-files.ts';
import { holding } from '../connectors/open-connector.ts';
import { withConnectionTo } from './connection-rights.ts';
import { type Performer, render, type TaskContext, versionOf } from './context.ts';
import { importSome, loadOutcome } from './import/load-outcome.ts';
import { importFileOf, missingFile } from './import/source-files.ts';
import { writeContextOf } from './library-context.ts';
import { streamImport } from './stream-import.ts';

/** Keys of scratch blobs: the files as they were first listed, and how far reading has come. */
type Checkpoint = { listing: string; progress: string };

function settingsOf({ step: { from, parse, description }, manual }: WorkOf<'import'>): DatasetSettings {
  return { ...(description !== undefined && { description }), ...(manual && { manual: { from: from!, parse } }) };
}

async function listFiles(context: TaskContext, files: FileConnector, load: Load, connection: string, pattern: string) {
  const { rules, dateRange } = load;
  // Where a column gives the day, a file of any date can hold rows that are in range.
  const found = await findFiles(files, pattern, rules.dateColumn !== undefined && files.list ? undefined : dateRange);
  if (found.length > 0) return found;
  const isNamed = files.list ? compilePathPattern(pattern).isLiteral : !pattern.includes('{date');
  const mustFind = modeOf(rules) === 'drop-and-replace' && !rules.allowEmpty;
  if (isNamed || mustFind || !context.run) throw missingFile(connection, pattern);
  context.log('warning', missingFile(connection, pattern).message);
  return found;
}

async function fromFiles(
  work: WorkOf<'import'>,
  context: TaskContext,
  load: Load,
  files: FileConnector,
): Promise<TaskOutcome> {
  const { from, parse = {} } = work.step;
  const { connection } = from!;
  const path = render(context, from!.path!, files.list ? 'pattern' : 'url');
  const resumed = context.checkpoint as Checkpoint | null | undefined;
  const found = resumed
    ? await readJson<FoundFile[]>(context.store, resumed.listing)
    : await listFiles(context, files, load, connection, path);
  const { recordLimit: rowLimit, fileLimit } = context.run?.test ?? {};
  const request = {
    files: found.map((file) => importFileOf(files, connection, file)),
    options: parse,
    rowLimit,
    fileLimit,
  };
  const outcome = await importSome(context, load, request, resumed?.progress).catch(async (error) => {
    // The listing is out of date, so the next attempt must start over.
    if (resumed && error instanceof Fault && error.code === 'file-changed') await context.saveCheckpoint(null);
    throw error;
  });
  if ('result' in outcome)
    return loadOutcome(context, load, outcome.result, { from: { connection, path }, parse }, settingsOf(work));
  const listing = resumed?.listing ?? (await writeScratch(writeContextOf(context), found));
  return { type: 'snooze', delayMs: 0, checkpoint: { listing, progress: outcome.checkpoint } satisfies Checkpoint };
}

const tableSourceId = ({ connection, table, query }: Source) =>
  `${connection}/${table ?? `query ${sha256(query!).slice(0, 8)}`}`;

async function fromTable(
  work: WorkOf<'import'>,
  context: TaskContext,
  load: Load,
  database: DatabaseConnector,
): Promise<TaskOutcome> {
  const { rules, dateRange } = load;
  const from = work.step.from!;
  const writer = await VersionWriter.open(writeContextOf(context), load);
  // Nothing tells whether a table has changed, so it always counts as changed.
  const source = { id: tableSourceId(from), fingerprint: context.taskId };
  if (writer.wants(source)) {
    const filters = dateRange ? [{ column: rules.dateColumn!, ...dateRange }] : [];
    writer.begin(source);
    for await (const { schema, batch } of database.read(from, { filters, limit: context.run?.test?.recordLimit })) {
      await writer.add(schema, batch);
      await context.breathe();
    }
    await writer.end();
  }
  return loadOutcome(context, load, await writer.finish(), { from }, settingsOf(work));
}

export const performImport: Performer<'import'> = async (work, context) => {
  const { step, manual } = work;
  if (work.flushCaches && !context.checkpoint) await dropCachedViews(context.store, context.versions);
  if (step.stream) return streamImport(step, context);
  const { dataset, from } = step;
  const load = {
    dataset,
    base: versionOf(context, dataset),
    rules: step,
    dateRange: manual?.dateRange ?? context.run?.dateRange,
  };
  return withConnectionTo('import', context, from!.connection, (connector) =>
    from!.path === undefined
      ? fromTable(work, context, load, holding(connector, 'tables'))
      : fromFiles(work, context, load, holding(connector, 'files')),
  );
};
