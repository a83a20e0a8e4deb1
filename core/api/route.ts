import { z } from 'zod';
import { pageQuery } from '../model/filters.ts';
import { name } from '../model/name.ts';
import { type Access, type AccessRule, read } from './access-rules.ts';
import type { ResponseName } from './responses.ts';

/** What a route accepts and returns. */
interface RouteDetails {
  notes?: string;
  /** Schemas for path parameters. A parameter without one is any string. */
  params?: Record<string, z.ZodType>;
  query?: z.ZodObject;
  /** The options for parsing or writing a file, read from every query parameter that `query` does not name. */
  options?: { schema: z.ZodObject; fromQuery(query: Record<string, string>): object };
  /** A description of each request header that the route reads. */
  headers?: Record<string, string>;
  body?: z.ZodType;
  /** The size limit of `body`, if it is not the default 1 MB. */
  maxBytes?: number;
  /** The content type of a body that the handler reads itself. */
  rawBody?: string;
  /** The success statuses, the usual one first. The default is 200, or 204 for a route that returns nothing. */
  status?: readonly (101 | 200 | 201 | 202 | 204 | 302 | 503)[];
  /** The name of the response's schema. Only the name is here, so that the Worker never builds these schemas. */
  response?: ResponseName;
  /** The name of the items' schema, if the response is a page of a list. */
  list?: ResponseName;
  /** The content type of a response that is a file or plain text. */
  file?: string;
  /** The handler returns a `Response` object, because it streams or forwards one. */
  rawResponse?: true;
  /** Repeating the request is harmless and gives a true answer, so its reply is not kept for an `Idempotency-Key`. */
  isRepeatable?: true;
}

/** The one declaration of a route. The router, the access check, the OpenAPI document and the clients all follow it. */
export interface Route extends RouteDetails {
  access: Access;
  summary: string;
}

export type RouteRules = Omit<Route, 'summary'>;

export type Routes = Record<`${'GET' | 'PUT' | 'POST' | 'PATCH' | 'DELETE'} /${string}`, Route>;

/** Declares a route. The `Record` makes a misspelt field a compile error. */
export const route = <const Details extends RouteDetails = Record<never, never>>(
  access: Access,
  summary: string,
  details?: Details & Record<Exclude<keyof Details, keyof RouteDetails>, never>,
) => ({ access, summary, ...(details as Details) });

export const basePath = '/api/v1';

export const successStatuses = ({ status, response, list, file }: Route) =>
  status ?? [response || list || file ? 200 : 204];

export const anyBytes = 'application/octet-stream';
export const anyFile = '*/*';

export const positiveInteger = z.coerce.number().int().min(1);
export const anyObject = z.looseObject({});
export const formatQuery = z.object({ format: z.enum(['json', 'yaml']).optional() });

export const idempotencyHeader = {
  'Idempotency-Key': 'Up to 255 characters. Repeating a request with the same key has no further effect.',
};

export const ifMatchHeader = { 'If-Match': 'The `ETag` that a GET returned. If it is out of date, the status is 412.' };
export const preconditionHeaders = { ...ifMatchHeader, 'If-None-Match': '`*` only creates. A taken name gets a 412.' };

/** Declares the list, get, put and delete routes of a named definition. `noun` includes its article, as in "a job". */
export function definitionRoutes<
  Path extends `/${string}`,
  Body extends z.ZodType,
  One extends ResponseName,
  Listed extends ResponseName,
>(write: AccessRule, path: Path, noun: string, body: Body, response: One, list: Listed) {
  const keyed = <Key extends string, Value>(key: Key, value: Value) => ({ [key]: value }) as Record<Key, Value>;
  const summary = `Create or replace ${noun}`;
  return {
    ...keyed(`GET ${path}`, route(read, `List ${noun.replace(/^an? /, '')}s`, { query: pageQuery, list })),
    ...keyed(`GET ${path}/{name}`, route(read, `Get ${noun}`, { query: formatQuery, response })),
    ...keyed(
      `PUT ${path}/{name}`,
      route(write, summary, { params: { name }, headers: preconditionHeaders, body, status: [200, 201], response }),
    ),
    ...keyed(`DELETE ${path}/{name}`, route(write, `Delete ${noun}`)),
  };
}
