import { z } from 'zod';
import { absoluteDateRange } from '../../model/date-range.ts';
import { checkWriteRules, importRules, maxRejected } from '../../model/load-rules.ts';
import { description, name } from '../../model/name.ts';
import { parseOptions, parseOptionsFromQuery } from '../../model/parse-options.ts';
import { type AccessRule, editStorage, stageFiles } from '../access-rules.ts';
import { anyBytes, idempotencyHeader, positiveInteger, type Routes, route } from '../route.ts';
import { columnList, loadResponse } from './datasets.ts';

export const maxParts = 10_000;

const previewFile: AccessRule = { ...stageFiles, connection: (_, query) => ['use', query.connection] };

const filename = z.string().min(1).max(1000);
const text = z.string().optional();
const parseQuery = { schema: parseOptions, fromQuery: parseOptionsFromQuery };

/** Names a multipart upload to use in place of a request body. Refine it with `requireSize`. */
export const stagedFileQuery = { upload: text, size: z.coerce.number().int().min(0).optional() };
export function requireSize({ upload, size }: { upload?: string; size?: number }, context: z.RefinementCtx) {
  if (upload !== undefined && size === undefined)
    context.addIssue({ code: 'custom', path: ['size'], message: 'Give the size of the whole file in bytes.' });
}

function checkDays({ firstDay: from, lastDay: to }: { firstDay?: string; lastDay?: string }, context: z.RefinementCtx) {
  if (from === undefined && to === undefined) return;
  for (const { path, message } of absoluteDateRange.safeParse({ from: from ?? '', to: to ?? '' }).error?.issues ?? [])
    context.addIssue({ code: 'custom', path: [path[0] === 'from' ? 'firstDay' : 'lastDay'], message });
}

const uploadRequest = {
  params: { name },
  query: z
    .object({
      filename: filename.default('upload'),
      ...importRules.shape,
      maxRejected: z
        .preprocess((value) => (/^\d+$/.test(String(value)) ? Number(value) : value), maxRejected)
        .optional(),
      identifiers: columnList,
      firstDay: text.describe('With `lastDay`, the date range to load.'),
      lastDay: text,
      allowEmpty: z.stringbool().optional(),
      description: description.optional(),
      tag: z.string().max(200).optional(),
      ...stagedFileQuery,
    })
    .superRefine(checkWriteRules)
    .superRefine(requireSize)
    .superRefine(checkDays),
  options: parseQuery,
  rawBody: anyBytes,
} as const;

export const uploadRoutes = {
  'POST /datasets/{name}/versions': route(editStorage, 'Upload a file as a new version', {
    notes: 'Send the file as the body, or name a multipart upload with `upload` and `size`.',
    ...uploadRequest,
    headers: idempotencyHeader,
    ...loadResponse,
  }),
  'POST /datasets/{name}/versions/check': route(stageFiles, 'Check an upload without adding a version', {
    notes: 'The whole file is read and validated as in a real upload. A multipart upload is kept for reuse.',
    ...uploadRequest,
    response: 'UploadCheck',
  }),
  'POST /previews/file': route(previewFile, 'Preview how a file or table would be read', {
    notes: 'Send up to 16 MiB as the body, or name an `upload`, or a `connection` with a `path`, `table` or `query`.',
    query: z.object({
      limit: z.coerce.number().int().min(1).max(1000).default(100),
      dataset: text.describe("The target dataset. The file is then read like that dataset's earlier files."),
      mode: importRules.shape.mode.describe('If this mode keeps existing rows, they influence the column types.'),
      filename: filename.default('upload'),
      upload: text,
      connection: text,
      path: text,
      table: text,
      query: text,
    }),
    options: parseQuery,
    rawBody: anyBytes,
    response: 'FilePreview',
  }),
  'POST /uploads': route(stageFiles, 'Start a multipart upload', {
    body: z.strictObject({ filename }),
    status: [201],
    response: 'Upload',
  }),
  'GET /uploads/{id}': route({ role: 'editor', check: 'parallel' }, 'List the parts received so far', {
    response: 'Upload',
  }),
  'PUT /uploads/{id}/parts/{part}': route(stageFiles, 'Upload a part', {
    params: { part: positiveInteger.max(maxParts) },
    rawBody: anyBytes,
    response: 'UploadPart',
  }),
  'DELETE /uploads/{id}': route(stageFiles, 'Abort a multipart upload'),
} satisfies Routes;
