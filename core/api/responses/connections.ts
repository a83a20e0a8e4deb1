import { z } from 'zod';
import { connection } from '../../model/connection.ts';
import { eventDefinition } from '../../model/event.ts';
import { count, flag, instant, listedDefinition, text } from './fields.ts';

const eventStatus = z.object({
  state: z
    .enum(['starting', 'watching', 'failing'])
    .describe('`starting` until the first poll ends, and `failing` if the last poll failed.'),
  reason: text.optional(),
  message: text.optional().describe('Why the last poll failed.'),
  failingSince: instant.optional(),
  lastCheckedAt: instant.optional().describe('When the last poll ended. An Event that uploads fire is not polled.'),
  lastFiredAt: instant.optional(),
  lastFile: text.optional().describe('The path of the last file that it fired for.'),
});

export const connectionResponses = {
  Connection: connection,
  ListedConnection: listedDefinition(connection).extend({
    rights: z.object({ holds: z.enum(['files', 'tables', 'nothing']), import: flag, export: flag, createTables: flag }),
  }),
  ConnectionTest: z.object({ message: text }),
  BrowseItem: z.object({
    type: z.enum(['folder', 'file', 'schema', 'table', 'view']),
    name: text,
    path: text.describe("The path to browse next, or to use as a source's `path` or `table`."),
    size: count.optional(),
    modifiedAt: instant.optional(),
  }),
  StoredFile: z.object({ path: text, size: count, etag: text.optional(), modifiedAt: instant }),
  EventDefinition: eventDefinition,
  ListedEvent: listedDefinition(eventDefinition).extend({ status: eventStatus }),
};
