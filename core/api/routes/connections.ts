import { z } from 'zod';
import { connection } from '../../model/connection.ts';
import { eventDefinition } from '../../model/event.ts';
import { pageQuery } from '../../model/filters.ts';
import { name } from '../../model/name.ts';
import { type AccessRule, administer, edit, operate, read } from '../access-rules.ts';
import { anyBytes, anyFile, anyObject, definitionRoutes, type Routes, route } from '../route.ts';
import { requireSize, stagedFileQuery } from './uploads.ts';

const browse: AccessRule = { role: 'editor', connection: ({ name }) => ['use', name] };
const readFiles: AccessRule = { ...read, check: 'parallel', connection: ({ connection }) => ['use', connection] };
const writeRight: AccessRule['connection'] = ({ connection }) => [
  connection === 'exports' ? 'export' : 'use',
  connection,
];

export const connectionRoutes = {
  ...definitionRoutes(administer, '/connections', 'a connection', connection, 'Connection', 'ListedConnection'),
  // Only for admins, because testing an edited connection can send its saved secrets to any host.
  'POST /connections/{name}/test': route({ role: 'admin', audit: false }, 'Test a connection', {
    notes: 'Without a body, the saved connection is tested. A connection in the body is tested but not saved.',
    params: { name },
    body: anyObject,
    response: 'ConnectionTest',
  }),
  'GET /connections/{name}/browse': route(browse, 'List the folders, files or tables at a path', {
    query: z.object({ path: z.string().max(900).default(''), cursor: pageQuery.shape.cursor }),
    list: 'BrowseItem',
  }),
  ...definitionRoutes(edit, '/events', 'an Event', eventDefinition, 'EventDefinition', 'ListedEvent'),
} satisfies Routes;

export const fileRoutes = {
  'GET /files/{connection}': route(readFiles, 'List the files in inbox or exports', {
    query: pageQuery.extend({
      prefix: z.string().max(900).default(''),
      limit: pageQuery.shape.limit.unwrap().default(1000),
    }),
    list: 'StoredFile',
  }),
  'GET /files/{connection}/{path}': route({ ...readFiles, audit: 'download' }, 'Download a file', { file: anyFile }),
  'PUT /files/{connection}/{path}': route({ ...operate, connection: writeRight }, 'Store a file', {
    notes: 'Send the file as the body, or name a multipart upload with `upload` and `size`.',
    headers: {
      'If-None-Match': 'With `*`, a file that is already at the path stays, and the response is 412.',
      'If-Match': 'Replaces the file only if it still has this `etag`. Otherwise the response is 412.',
    },
    query: z.object(stagedFileQuery).superRefine(requireSize),
    rawBody: anyBytes,
    status: [200, 201],
    response: 'StoredFile',
  }),
  'DELETE /files/{connection}/{path}': route({ role: 'editor', connection: writeRight }, 'Delete a file'),
  'PUT /folders/{connection}/{path}': route({ role: 'editor', connection: writeRight }, 'Make a folder', {
    notes: 'Storing a file makes its folders too. A folder that is made here stays while it is empty.',
  }),
  'DELETE /folders/{connection}/{path}': route({ role: 'editor', connection: writeRight }, 'Delete an empty folder'),
} satisfies Routes;

export const callbackRoutes = {
  'POST /callbacks/{tenant}/{run}/{token}': route('public', 'Tell a waiting step that external work has ended', {
    notes: 'The run generates this URL, which is the only credential. The body is JSON or text, up to 64 KB.',
    rawBody: anyFile,
  }),
  'POST /webhooks/qlik/{tenant}/{connection}': route('public', "Receive Qlik Cloud's webhook for a finished reload", {
    headers: { 'Qlik-Signature': "The HMAC-SHA256 of the body under the connection's `webhookSecret`, in hex." },
    rawBody: 'application/json',
  }),
} satisfies Routes;
