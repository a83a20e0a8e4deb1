import { createHash } from 'node:crypto';

/** The entity tag of a stored value. It follows the content, so saving the same value again causes no conflict. */
export const etagOf = (value: unknown) =>
  `"${createHash('sha256').update(JSON.stringify(value)).digest('base64url').slice(0, 22)}"`;
