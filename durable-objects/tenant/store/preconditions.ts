import { Fault } from '../../../core/fault.ts';
import { etagOf } from '../../etag.ts';
import type { Transaction } from './transaction.ts';

/** The headers `If-Match` and `If-None-Match` of a request that writes. */
export interface Precondition {
  ifMatch?: string;
  ifNoneMatch?: string;
}

/** A proxy that compresses a response marks its tag as weak, so `W/` is ignored. */
const matches = (header: string, stored: unknown) =>
  stored !== undefined &&
  header.split(',').some((tag) => ['*', etagOf(stored)].includes(tag.trim().replace(/^W\//, '')));

/** Throws unless the stored value is the one that the caller expects. `stored` is undefined if there is none. */
export function requirePrecondition(
  { ifMatch, ifNoneMatch }: Precondition = {},
  stored: unknown,
  noun: string,
  name?: string,
) {
  const what = name === undefined ? `The ${noun}` : `The ${noun} "${name}"`;
  if (ifMatch !== undefined && !matches(ifMatch, stored)) {
    const message = `${what} has been ${stored === undefined ? 'deleted' : 'changed'} since you read it.`;
    throw new Fault('changed-meanwhile', message, { status: 412 });
  }
  if (ifNoneMatch !== undefined && matches(ifNoneMatch, stored)) {
    const message = name === undefined ? `${what} already exists.` : `The name "${name}" is taken. Choose another.`;
    throw new Fault('name-taken', message, { status: 412 });
  }
}

export interface Savable {
  put(tx: Transaction, name: string, definition: never, ...rest: never[]): unknown;
}

type LaterArguments<Area extends Savable> =
  Parameters<Area['put']> extends [unknown, unknown, unknown, ...infer Rest] ? Rest : [];

/** Gives an area's `put` an optional argument after the definition: a precondition on the definition that `find` returns. */
export function withConditionalPut<Area extends Savable>(
  noun: string,
  area: Area,
  find: (tx: Transaction, name: string) => unknown,
) {
  function put(
    tx: Transaction,
    name: string,
    definition: Parameters<Area['put']>[2],
    precondition?: Precondition,
    ...rest: LaterArguments<Area>
  ) {
    if (precondition) requirePrecondition(precondition, find(tx, name), noun, name);
    return area.put(tx, name, definition, ...(rest as never[])) as ReturnType<Area['put']>;
  }
  return { ...(area as Omit<Area, 'put'>), put };
}
