import { etagOf } from '../../durable-objects/etag.ts';
import type { Precondition } from '../../durable-objects/tenant/store/preconditions.ts';
import type { ApiContext } from './context.ts';

/** The tenant object checks the precondition in the same transaction as the write. */
export function readPrecondition({ req }: ApiContext): Precondition | undefined {
  const [ifMatch, ifNoneMatch] = [req.header('if-match'), req.header('if-none-match')];
  return (ifMatch ?? ifNoneMatch) === undefined ? undefined : { ifMatch, ifNoneMatch };
}

/** Sets the response's `ETag` from the value, or from the part of it that a write replaces, and returns the value. */
export function tagged<Value>(c: ApiContext, value: Value, editable: (value: Value) => unknown = (whole) => whole) {
  c.header('etag', etagOf(editable(value)));
  return value;
}
