import { Fault } from '../../core/fault.ts';
import { mostPartBytes, Upload } from '../staged-files.ts';
import type { ApiContext } from './context.ts';
import { loadVersion } from './datasets.ts';
import type { Handlers, Input } from './handlers.ts';

export const uploadOf = (c: ApiContext, id?: string) => new Upload(c.env.BUCKET, c.var.tenant.id, id);

function interrupted(error: unknown): never {
  if (error instanceof Fault) throw error;
  throw new Fault('upload-interrupted', `The upload broke off (${(error as Error).message}). Send it again.`, {
    status: 400,
  });
}

async function importUpload(c: ApiContext, { params, query, options }: Input<'POST /datasets/{name}/versions'>) {
  const dataset = params.name;
  const { filename, upload: id, size, description, tag, ...rules } = query;
  if (c.req.header('content-type')?.startsWith('multipart/form-data')) {
    throw new Fault(
      'invalid-body',
      "Send the file's bytes as the body, not a form: with curl, use --data-binary @FILE.",
      { status: 400 },
    );
  }
  const upload = uploadOf(c, id);
  let isSpent = id === undefined;
  try {
    const file = await (isSpent ? upload.receive(filename, c.req.raw).catch(interrupted) : upload.assemble(size));
    const version = await loadVersion(c, dataset, {
      kind: 'upload',
      dataset,
      file,
      parse: options,
      rules,
      settings: { uploadTag: tag, ...(description !== undefined && { description }) },
    });
    isSpent = true;
    return version;
  } finally {
    // A file that was sent in parts stays after a refusal, so that it can be tried with other options.
    if (isSpent) c.executionCtx.waitUntil(upload.discard());
  }
}

export const uploadHandlers = {
  'POST /datasets/{name}/versions': importUpload,
  async 'POST /uploads'(c, { body: { filename } }) {
    const upload = uploadOf(c);
    await Promise.all([upload.begin(filename), c.var.tenant.datasets.planCleanUp()]);
    return { id: upload.id, filename, parts: [] };
  },
  async 'GET /uploads/{id}'(c, { params }) {
    const upload = uploadOf(c, params.id);
    return { id: upload.id, filename: await upload.name(), parts: await upload.parts() };
  },
  async 'PUT /uploads/{id}/parts/{part}'(c, { params }) {
    const upload = uploadOf(c, params.id);
    await upload.name();
    const length = c.req.header('content-length');
    if (length === undefined) throw new Fault('length-needed', 'A part needs a Content-Length.', { status: 400 });
    if (Number(length) > mostPartBytes) throw new Fault('too-large', 'A part holds at most 4 GiB.', { status: 413 });
    return upload.put(params.part, c.req.raw.body).catch(interrupted);
  },
  async 'DELETE /uploads/{id}'(c, { params }) {
    const upload = uploadOf(c, params.id);
    await upload.name();
    await upload.discard();
  },
} satisfies Handlers;
