import { dayInZone } from '../../core/calendar/zone.ts';
import { batchBytes } from '../../core/columns/column.ts';
import { Fault } from '../../core/fault.ts';
import type { Json, JsonObject } from '../../core/json.ts';
import { exportName } from '../../core/model/export.ts';
import { formatOptions } from '../../core/model/format-options.ts';
import { fillDate } from '../../core/path-pattern.ts';
import type { TaskOutcome, WorkOf } from '../../core/runs/task.ts';
import { contentTypeOf, openFileWriter } from '../../engine/library/export/export-rows.ts';
import { sha256 } from '../../engine/library/parts/digest.ts';
import { readJson, writeScratch } from '../../engine/library/parts/storage.ts';
import { readManifest } from '../../engine/library/versions/manifest.ts';
import { scanRows } from '../../engine/library/versions/scan.ts';
import type { DatabaseConnector, FileConnector } from '../connectors/connector.ts';
import { requireKind } from '../connectors/open-connector.ts';
import { render, type TaskContext, type TaskHandler, taskClock } from '../task-context.ts';
import { withConnection } from './connections.ts';
import { exportOrder } from './export-order.ts';
import { toWriteContext, workBytes } from './library-context.ts';

/**
 * `offset` counts the rows written, and `file` is the suspended upload. `format` is the storage key of the format
 * writer's state, which can be too large for a checkpoint, since a file's footer grows with the file.
 */
type Checkpoint = { offset: number; format: string; file: JsonObject };

async function* sourceBatches({ source }: WorkOf<'export'>, { store, heartbeat }: TaskContext, offset = 0) {
  for await (const batch of scanRows(store, await readManifest(store, source), { offset })) {
    yield batch;
    await heartbeat();
  }
}

/** Where the rows went, and messages for the user. `isSuperseded` means that a newer version was already there. */
type Exported = { place: JsonObject; messages?: string[]; isSuperseded?: boolean };

function exportOutcome({ source, target }: WorkOf<'export'>, context: TaskContext, exported: Exported): TaskOutcome {
  const { place, messages = [], isSuperseded } = exported;
  const { dataset, version } = source;
  const { connection } = target;
  const name = place.path ?? place.table;
  const rowCount = isSuperseded ? 0 : source.rowCount;
  if (isSuperseded)
    messages.push(
      `Version ${version} of "${dataset}" was not exported, because a newer one has been sent to "${name}".`,
    );
  else
    context.log(
      'info',
      `Exported ${rowCount.toLocaleString('en')} rows of "${dataset}" to "${name}" in "${connection}".`,
    );
  for (const message of messages) context.log('notice', message);
  // These let the file be written again after a later run has replaced it.
  const origin = {
    dataset,
    version,
    ...(place.path !== undefined && { options: formatOptions.strip().parse(target) }),
  };
  return { type: 'done', result: { connection, ...place, ...origin, rowCount, messages, superseded: isSuperseded } };
}

async function exportToFile(work: WorkOf<'export'>, context: TaskContext, files: FileConnector): Promise<TaskOutcome> {
  const { source, target } = work;
  const { now, timeZone } = taskClock(context);
  const dated = fillDate(
    render(context, target.path!, files.list ? 'path' : 'url'),
    context.run?.dateRange?.to ?? dayInZone(now, timeZone),
  );
  const path = exportName({ ...target, path: dated }, now);
  const resumed = context.checkpoint as Checkpoint | null | undefined;
  const checkpoint = resumed && (await readJson<Json>(context.store, resumed.format));
  const writer = openFileWriter({ schema: source.columns, options: target, path, checkpoint, timeZone });
  const file = await files.create(path, { contentType: contentTypeOf(target, path), resume: resumed?.file });
  const order = exportOrder(work, context, path.replace(/^\/+/, ''));
  let mayReplace = false;
  let offset = resumed?.offset ?? 0;
  let bytes = 0;
  try {
    for await (const batch of sourceBatches(work, context, offset)) {
      for await (const chunk of writer.write(batch)) await file.write(chunk);
      offset += batch.rowCount;
      bytes += batchBytes(batch);
      if (bytes >= workBytes) {
        for await (const chunk of writer.flush?.() ?? []) await file.write(chunk);
        const format = await writeScratch(toWriteContext(context), writer.checkpoint());
        const checkpoint: Checkpoint = { offset, format, file: await file.suspend() };
        context.log('info', `${offset.toLocaleString('en')} rows exported so far.`);
        return { type: 'snooze', delayMs: 0, checkpoint };
      }
    }
    for await (const chunk of writer.finish()) await file.write(chunk);
    const { size, etag } = await file.commit((replaces, upload) => {
      mayReplace = replaces || upload !== undefined;
      return order.claim(replaces, upload);
    });
    return exportOutcome(work, context, { place: { path, size, etag }, messages: writer.messages() });
  } catch (error) {
    const isSuperseded = mayReplace && (await order.isSuperseded().catch(() => false));
    // After a write conflict, S3 requires a new upload. After other transient errors a resumed upload must be kept,
    // because the retry continues it from the checkpoint.
    const startsOver = resumed && error instanceof Fault && error.code === 'write-conflict';
    if (startsOver) await context.saveCheckpoint(null);
    const isFinal = isSuperseded || startsOver || (error instanceof Fault && !error.details.transient);
    if (isFinal || !resumed) await file.abort().catch(() => {});
    if (isSuperseded) return exportOutcome(work, context, { place: { path }, isSuperseded });
    throw error;
  }
}

async function exportToTable(work: WorkOf<'export'>, context: TaskContext, database: DatabaseConnector) {
  const { source, target } = work;
  const table = exportName(target, taskClock(context).now);
  const order = exportOrder(work, context, table);
  const { created, isSuperseded, computed } = await database.write({
    table,
    schema: source.columns,
    blankColumns: source.blankColumns ?? [],
    timeZone: context.timeZone,
    batches: sourceBatches(work, context),
    replace: target.write === undefined,
    strategy: target.write ?? 'insert-all',
    identifiers: target.identifiers ?? [],
    // A version is exported once, by the run that published it or by a retry of that run.
    exportId: sha256(JSON.stringify([context.tenantId, source.dataset, source.version, source.createdAt, table])),
    isSuperseded: order.isSuperseded,
    beforeCommit: order.claim,
  });
  if (isSuperseded && !target.write) return exportOutcome(work, context, { place: { table }, isSuperseded });
  const messages = isSuperseded ? ['A newer version is in the table, so only the rows that it lacks were added.'] : [];
  for (const name of computed) messages.push(`The table calculates its column "${name}" itself.`);
  return exportOutcome(work, context, { place: { table, created }, messages });
}

export const handleExport: TaskHandler<'export'> = (work, context) =>
  withConnection(context, work.target.connection, { right: 'export' }, (connector) =>
    work.target.path === undefined
      ? exportToTable(work, context, requireKind(connector, 'tables'))
      : exportToFile(work, context, requireKind(connector, 'files')),
  );
