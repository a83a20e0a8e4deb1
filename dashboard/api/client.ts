import { type ApiRequest, type ListItem, type ListRoutes, TypedClient } from '../../client/typed-client.ts';
import type { JsonRoutes, RouteRequest } from '../../core/api/client-types.ts';
import type { RouteKey } from '../../core/api/routes.ts';
import type { Page } from '../../core/page.ts';
import { isNotFound } from './errors.ts';
import { type RequestSettings, send } from './transport.ts';

type RequestDefaults = ApiRequest & RequestSettings;
export type Routes = JsonRoutes<RequestSettings>;
type Request<Key extends keyof Routes> = Routes[Key]['request'];
export type ListRoute = ListRoutes<Routes>;
export type Item<Key extends ListRoute> = ListItem<Routes[Key]['answer']>;

const readJson = async (response: Response) => (response.status === 204 ? undefined : response.json());

const sendJson = (defaults: RequestDefaults, route: string, request?: ApiRequest) =>
  send(route, { ...defaults, ...request, query: { ...defaults.query, ...request?.query } }, readJson);

/** Returns a client that adds `defaults` to every request. */
export const createApi = (defaults: RequestDefaults) =>
  new TypedClient<Routes>((route, request) => sendJson(defaults, route, request));

export const api = createApi({});

/** Sends a request to a route that returns a file or text, and returns the response with its body unread. */
export const fetchFile = <Key extends RouteKey>(route: Key, request: RouteRequest<Key> & RequestSettings) =>
  send(route, request, async (response) => response);

type FetchPage = <Key extends ListRoute>(...args: [RequestDefaults, Key, Request<Key>]) => Promise<Page<Item<Key>>>;
export const fetchPage: FetchPage = sendJson;

/** Fetches every page of a list. */
export async function listAll<Key extends ListRoute>(route: Key, request?: Request<Key>, signal?: AbortSignal) {
  const items: Item<Key>[] = [];
  for await (const item of createApi({ signal, query: { limit: 1000 } }).each(route, request!)) items.push(item);
  return items;
}

type NamedList = { [Key in ListRoute]: Item<Key> extends { name: string } ? Key : never }[ListRoute];
type PathOf<Key> = Key extends `GET /${infer Path}` ? Path : never;
/** The first path segment of each list whose items have names, such as `jobs`. */
export type Collection = Exclude<PathOf<NamedList>, `${string}/${string}`>;

/** The headers of a `PUT` that must not overwrite anything. */
export const createOnly: Record<string, string> = { 'if-none-match': '*' };

export interface Tagged<Value> {
  value: Value;
  etag: string;
}

/** Reads something together with its `ETag`, and converts it with `pick`. Returns undefined if it does not exist. */
export async function readTagged<Key extends keyof Routes & `GET ${string}`, Value>(
  route: Key,
  request: Request<Key>,
  pick: (answer: Routes[Key]['answer']) => Value,
): Promise<Tagged<Value> | undefined> {
  const read = async (response: Response) => ({ answer: await response.json(), etag: response.headers.get('etag')! });
  try {
    const { answer, etag } = await send(route, request as ApiRequest, read);
    return { value: pick(answer), etag };
  } catch (error) {
    if (!isNotFound(error)) throw error;
  }
}
