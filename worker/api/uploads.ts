import { z } from 'zod';
import { Fault } from '../../core/fault.ts';
import { checkWriteRules, loadRules } from '../../core/model/load-rules.ts';
import { description } from '../../core/model/name.ts';
import { parse } from '../../core/model/parse.ts';
import { parseOptionsFromQuery } from '../../core/model/parse-options.ts';
import { mostPartBytes, mostParts, Upload } from '../staged-files.ts';
import { bodyOf } from './body.ts';
import { type ApiContext, newName, router } from './context.ts';
import { versionResponse } from './datasets.ts';
import { columnList } from './library-access.ts';

export const filename = z.string().min(1).max(1000);

const uploadFields = {
  ...loadRules.shape,
  identifiers: columnList,
  allowEmpty: z.stringbool().optional(),
  description: description.optional(),
  filename: filename.default('upload'),
  tag: z.string().max(200).optional(),
  upload: z.string().optional(),
  size: z.coerce.number().int().min(0).optional(),
};
const uploadQuery = z
  .object(uploadFields)
  .superRefine(checkWriteRules)
  .refine(({ upload, size }) => upload === undefined || size !== undefined, {
    path: ['size'],
    error: 'Give the size of the whole file in bytes.',
  });

export const uploadOf = (c: ApiContext, id?: string) => new Upload(c.env.BUCKET, c.var.tenant.id, id);

/** The query parameters that are not the route's own. */
export const parseOptionsOf = (c: ApiContext, own: object) =>
  parseOptionsFromQuery(Object.fromEntries(Object.entries(c.req.query()).filter(([key]) => !Object.hasOwn(own, key))));

function interrupted(error: unknown): never {
  if (error instanceof Fault) throw error;
  throw new Fault('upload-interrupted', `The upload broke off (${(error as Error).message}). Send it again.`, {
    status: 400,
  });
}

async function importUpload(c: ApiContext): Promise<Response> {
  const dataset = newName(c);
  const { filename, upload: id, size, description, tag, ...rules } = parse(uploadQuery, c.req.query());
  const options = parseOptionsOf(c, uploadFields);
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
    const response = await versionResponse(c, dataset, {
      kind: 'upload',
      dataset,
      file,
      parse: options,
      rules,
      settings: { uploadTag: tag, ...(description !== undefined && { description }) },
    });
    isSpent = true;
    return response;
  } finally {
    // A file that was sent in parts stays after a refusal, so that it can be tried with other options.
    if (isSpent) c.executionCtx.waitUntil(upload.discard());
  }
}

export const uploadRoutes = router()
  .post('/datasets/:name/versions', importUpload)
  .post('/uploads', async (c) => {
    const body = await bodyOf(c, z.strictObject({ filename }));
    const upload = uploadOf(c);
    await Promise.all([upload.begin(body.filename), c.var.tenant.datasets.planCleanUp()]);
    return c.json({ id: upload.id, ...body, parts: [] }, 201);
  })
  .get('/uploads/:id', async (c) => {
    const upload = uploadOf(c, c.req.param('id'));
    return c.json({ id: upload.id, filename: await upload.name(), parts: await upload.parts() });
  })
  .put('/uploads/:id/parts/:part', async (c) => {
    const { part } = parse(z.object({ part: z.coerce.number().int().min(1).max(mostParts) }), c.req.param());
    const upload = uploadOf(c, c.req.param('id'));
    await upload.name();
    const length = c.req.header('content-length');
    if (length === undefined) throw new Fault('length-needed', 'A part needs a Content-Length.', { status: 400 });
    if (Number(length) > mostPartBytes) throw new Fault('too-large', 'A part holds at most 4 GiB.', { status: 413 });
    return c.json(await upload.put(part, c.req.raw.body).catch(interrupted));
  })
  .delete('/uploads/:id', async (c) => {
    const upload = uploadOf(c, c.req.param('id'));
    await upload.name();
    await upload.discard();
    return c.body(null, 204);
  });
