import { z } from 'zod';
import { duration } from './duration.ts';
import { description, name } from './name.ts';
import { pathPattern } from './source.ts';

/** When a file that is there counts as complete. */
export const readiness = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('at-once') }),
  /** Its size and etag have not changed for this long. */
  z.strictObject({ type: z.literal('stable'), for: duration('100ms', '7d') }),
  /** A file in the same folder, such as `_SUCCESS`; `{name}` is the file's name and `{stem}` that less its extension. */
  z.strictObject({ type: z.literal('marker'), name: z.string().min(1).max(255) }),
  /** The path matches a data feed's manifests or `.fin` files; all that a manifest lists must be there, whole. */
  z.strictObject({ type: z.literal('adobe') }),
]);
export type Readiness = z.infer<typeof readiness>;

export const eventDefinition = z.strictObject({
  description: description.optional(),
  connection: name,
  path: pathPattern,
  readiness: readiness.optional(),
  /** How often the connection is looked at. */
  every: duration('1s', '7d').optional(),
});
export type EventDefinition = z.infer<typeof eventDefinition>;

export const defaultPollInterval = '1m';

/** Such an Event fires from the upload itself; every other is polled. */
export const firesOnUpload = ({ connection, readiness }: EventDefinition) =>
  connection === 'inbox' && (readiness?.type ?? 'at-once') === 'at-once';
