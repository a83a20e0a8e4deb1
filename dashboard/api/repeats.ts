import { isUnanswered } from './errors.ts';

// Chooses each request's `Idempotency-Key`. A request keeps its key until it has succeeded or the user has moved on.
// Pressing a button again after a lost response then does nothing twice, while pressing it after a success does.

/** After this long, the same request counts as a new action and not as another try. */
const keptMs = 30 * 60_000;

type Keys = Map<string, { key: string; method: string; sentAt: number }>;

/** The keys that a repeat would reuse, by the fingerprints of their requests. */
const unsettled: Keys = new Map();
/** For each action under way, the requests that have succeeded since it began. */
const actions = new Set<Keys>();

interface Request {
  method: string;
  url: string;
  headers: [string, string][];
  body?: Blob | string;
}

function fingerprintOf({ method, url, headers, body }: Request) {
  const content = body instanceof Blob ? [body.size, body instanceof File && [body.name, body.lastModified]] : body;
  return JSON.stringify([method, url, headers, content]);
}

// `crypto.randomUUID` is missing on a page that is served over plain HTTP.
export const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join('-');

/** Calls `send` with the key for a request. */
export async function withIdempotencyKey<Result>(request: Request, send: (key: string) => Promise<Result>) {
  const sentAt = Date.now();
  for (const [old, attempt] of unsettled) if (attempt.sentAt < sentAt - keptMs) unsettled.delete(old);
  const fingerprint = fingerprintOf(request);
  const attempt = { key: unsettled.get(fingerprint)?.key ?? newKey(), method: request.method, sentAt };
  unsettled.set(fingerprint, attempt);
  const result = await send(attempt.key);
  unsettled.delete(fingerprint);
  for (const succeeded of actions) succeeded.set(fingerprint, attempt);
  // Drafts save themselves, outside any action. Testing or publishing an edited draft is not a repeat.
  if (request.method === 'PUT' && /\/draft(\?|$)/.test(request.url)) unsettled.clear();
  return result;
}

/** Runs what one press of a button does. If a response is lost, a repeat also reuses the keys of earlier requests. */
export async function asOneAction<Result>(action: () => Promise<Result>) {
  const succeeded: Keys = new Map();
  actions.add(succeeded);
  try {
    const result = await action();
    // After deactivating without a response and then reactivating, for example, deactivating again is a new action.
    if (succeeded.size > 0) unsettled.clear();
    return result;
  } catch (error) {
    // Whatever the failure, another try must not complain that what this one deleted is missing.
    for (const [fingerprint, attempt] of succeeded)
      if (isUnanswered(error) || attempt.method === 'DELETE') unsettled.set(fingerprint, attempt);
    throw error;
  } finally {
    actions.delete(succeeded);
  }
}
