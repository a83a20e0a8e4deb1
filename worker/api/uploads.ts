import type { ApiResponse } from '../../core/api/responses.ts';
import { Fault } from '../../core/fault.ts';
import { maxPartBytes, Upload } from '../connectors/staged-files.ts';
import { awaitBackgroundTask, runBackgroundTask } from '../tasks/background-task.ts';
import type { ApiContext } from './context.ts';
import { loadedVersionResponse, loadKey } from './datasets.ts';
import { type Handlers, type Input, readIdempotencyKey } from './handlers.ts';
import { rethrowWithRejects } from './rejected-rows.ts';

export const openUpload = (c: ApiContext, id?: string) => new Upload(c.env.BUCKET, c.var.tenant.id, id);

function throwInterrupted(error: unknown): never {
  if (error instanceof Fault) throw error;
  const message = `The upload was interrupted (${(error as Error).message}). Send it again.`;
  throw new Fault('upload-interrupted', message, { cause: error, status: 400 });
}

type UploadInput = Input<'POST /datasets/{name}/versions'>;

/** Reads the file that a request sends or names, in a background task. With `isTrial`, no version is added. */
async function readUpload(
  c: ApiContext,
  { params, query, options }: UploadInput,
  { key, isTrial }: { key?: string; isTrial?: true },
) {
  const { filename, upload: id, size, description, tag, firstDay, lastDay, ...rules } = query;
  const dateRange = firstDay && lastDay ? { from: firstDay, to: lastDay } : undefined;
  if (c.req.header('content-type')?.startsWith('multipart/form-data')) {
    const message = "Send the file's bytes as the body, not a form: with curl, use --data-binary @FILE.";
    throw new Fault('invalid-body', message, { status: 400 });
  }
  const { tenant } = c.var;
  const upload = openUpload(c, id);
  // An upload without a tag keeps the earlier tag. Otherwise `apply` would reload its file over later additions.
  const settings = { ...(tag !== undefined && { uploadTag: tag }), ...(description !== undefined && { description }) };
  let shouldDiscard = id === undefined;
  try {
    // A repeated request may name parts that are already deleted, so the earlier task is looked up first.
    const earlier = id && key && (await tenant.tasks.findBackground(key));
    const work = { kind: 'upload', dataset: params.name, parse: options, rules, dateRange, settings, isTrial } as const;
    const stageFile = () =>
      id === undefined ? upload.receive(filename, c.req.raw).catch(throwInterrupted) : upload.assemble(size);
    const task = earlier
      ? await awaitBackgroundTask(tenant, { id: earlier, isRepeat: true })
      : await runBackgroundTask(tenant, { ...work, file: await stageFile() }, key);
    shouldDiscard ||= task.versions.length > 0;
    return task;
  } catch (error) {
    // After an unexpected error the task may still be running, so its file is left for clean-up to remove.
    shouldDiscard &&= error instanceof Fault;
    return await rethrowWithRejects(c, error);
  } finally {
    // A multipart upload is kept unless it was loaded, so that it need not be sent again.
    if (shouldDiscard) c.executionCtx.waitUntil(upload.discard());
  }
}

export const uploadHandlers = {
  async 'POST /datasets/{name}/versions'(c, input) {
    const dataset = input.params.name;
    return loadedVersionResponse(
      c,
      dataset,
      await readUpload(c, input, { key: loadKey(dataset, readIdempotencyKey(c)) }),
    );
  },
  async 'POST /datasets/{name}/versions/check'(c, input) {
    const { columns, blankColumns } = (await readUpload(c, input, { isTrial: true }))
      .result as ApiResponse<'UploadCheck'>;
    return { columns, blankColumns };
  },
  async 'POST /uploads'(c, { body: { filename } }) {
    const upload = openUpload(c);
    await Promise.all([upload.begin(filename), c.var.tenant.datasets.planCleanUp()]);
    return { id: upload.id, filename, parts: [] };
  },
  async 'GET /uploads/{id}'(c, { params }) {
    const upload = openUpload(c, params.id);
    return { id: upload.id, filename: await upload.name(), parts: await upload.parts() };
  },
  async 'PUT /uploads/{id}/parts/{part}'(c, { params }) {
    const upload = openUpload(c, params.id);
    await upload.name();
    const length = c.req.header('content-length');
    if (length === undefined) throw new Fault('length-needed', 'A part needs a Content-Length.', { status: 400 });
    if (Number(length) > maxPartBytes) throw new Fault('too-large', 'A part holds at most 4 GiB.', { status: 413 });
    return upload.put(params.part, c.req.raw.body).catch(throwInterrupted);
  },
  async 'DELETE /uploads/{id}'(c, { params }) {
    const upload = openUpload(c, params.id);
    await upload.name();
    await upload.discard();
  },
} satisfies Handlers;
