import { Fault } from '../../core/fault.ts';
import type { ExportResult } from '../../core/model/export.ts';
import { flattenSteps, type StepView } from '../../core/workflow/view.ts';
import { readManifest } from '../../engine/library/versions/manifest.ts';
import { scanRows } from '../../engine/library/versions/scan.ts';
import type { FileEntry } from '../connectors/connector.ts';
import { fileName, filePath } from '../connectors/file-path.ts';
import { type ApiContext, blobStore } from './context.ts';
import { rowsAsFile } from './dataset-rows.ts';
import { openFiles, storedFileResponse } from './files.ts';
import type { Handlers } from './handlers.ts';
import { runView } from './runs.ts';

type PublishResult = { exports?: ExportResult[]; versions?: { dataset: string; version: number }[] };
type RunExport = ExportResult & { endedAt: number };

function exportsOf({ result, finishedAt }: StepView): RunExport[] {
  const { exports = [], versions = [] } = (result ?? {}) as PublishResult;
  // An export from an earlier release does not name its version, which is certain only if the step published one.
  const { dataset, version } = (versions.length === 1 && versions[0]) || {};
  const endedAt = finishedAt === undefined ? Infinity : Date.parse(finishedAt);
  return exports.map((each) => ({ dataset, version, ...each, endedAt }));
}

const isAsExported = (file: FileEntry, { etag, size, endedAt }: RunExport) =>
  etag === undefined ? file.size === size && file.modifiedAt! <= endedAt : file.etag === etag;

async function findExportedVersion(c: ApiContext, { dataset, version, endedAt }: RunExport) {
  if (dataset === undefined) return undefined;
  try {
    const found = await c.var.tenant.datasets.version(dataset, version);
    // A dataset that is deleted and recreated counts its versions from 1 again.
    return found.createdAt <= endedAt ? found : undefined;
  } catch (error) {
    if (error instanceof Fault && error.code === 'not-found') return undefined;
    throw error;
  }
}

export const runExportHandlers = {
  async 'GET /runs/{id}/exports/{path}'(c, { params, query }) {
    const path = filePath(params.path);
    const exported = flattenSteps((await runView(c, params.id)).steps)
      .flatMap(({ label, view }) => ((query.step ?? label) === label ? exportsOf(view) : []))
      .findLast((each) => each.connection === 'exports' && filePath(each.path!) === path);
    if (!exported) throw new Fault('not-found', `None of the run's listed steps exported "${path}".`, { status: 404 });

    const stored = await openFiles(c, 'exports').download(path);
    if (stored && isAsExported(stored.file, exported)) return storedFileResponse(c, stored);
    await stored?.body.cancel();
    const source = await findExportedVersion(c, exported);
    if (!source) {
      const fate = `"${path}" has been ${stored ? 'replaced' : 'deleted'} since this run`;
      throw new Fault('export-gone', `${fate}, and the rows that the run exported are no longer kept.`, {
        status: 404,
      });
    }
    const rows = scanRows(blobStore(c), await readManifest(blobStore(c), source));
    return rowsAsFile(c, exported.options ?? {}, fileName(path), source.columns, rows);
  },
} satisfies Handlers;
