import { z } from 'zod';
import { connection } from '../../model/connection.ts';
import { eventDefinition } from '../../model/event.ts';
import { pageQuery } from '../../model/filters.ts';
import { name } from '../../model/name.ts';
import { anyBytes, anyFile, anyObject, definitionRoutes, type Routes } from '../route.ts';
import { needsSize, staged } from './uploads.ts';

export const connectionRoutes = {
  ...definitionRoutes('/connections', 'a connection', {
    body: connection,
    answer: 'Connection',
    list: 'ListedConnection',
  }),
  'POST /connections/{name}/test': {
    summary: 'Test a connection',
    notes: 'With no body it tests the saved one. With a connection as the body it tests that, and saves nothing.',
    params: { name },
    body: anyObject,
    answer: 'ConnectionTest',
  },
  'GET /connections/{name}/browse': {
    summary: 'List the folders, files or tables at a path',
    query: z.object({ path: z.string().max(900).default('') }),
    list: 'BrowseItem',
  },
  ...definitionRoutes('/events', 'an Event', { body: eventDefinition, answer: 'EventDefinition', list: 'ListedEvent' }),
} as const satisfies Routes;

export const fileRoutes = {
  'GET /files/{connection}': {
    summary: 'List the files of inbox or exports',
    query: pageQuery.extend({
      prefix: z.string().max(900).default(''),
      limit: pageQuery.shape.limit.unwrap().default(1000),
    }),
    list: 'StoredFile',
  },
  'GET /files/{connection}/{path}': { summary: 'Download a file', file: anyFile },
  'PUT /files/{connection}/{path}': {
    summary: 'Store a file',
    notes: "The body is the file's bytes, or empty where `upload` and `size` name a file that was sent in parts.",
    query: z.object(staged).refine(...needsSize),
    bytes: anyBytes,
    status: [200, 201],
    answer: 'StoredFile',
  },
  'DELETE /files/{connection}/{path}': { summary: 'Delete a file' },
} as const satisfies Routes;

export const callbackRoutes = {
  'POST /callbacks/{tenant}/{run}/{token}': {
    summary: 'Tell a waiting step that outside work has ended',
    notes: 'The run makes this URL, which is the only credential. The body is JSON or text, up to 64 KB.',
    caller: 'anybody',
    bytes: anyFile,
  },
  'POST /webhooks/qlik/{tenant}/{connection}': {
    summary: "Receive Qlik Cloud's word that a reload has ended",
    caller: 'anybody',
    headers: { 'Qlik-Signature': "The HMAC-SHA256 of the body under the connection's `webhookSecret`, in hex." },
    bytes: 'application/json',
  },
} as const satisfies Routes;
