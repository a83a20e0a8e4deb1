import type { RouteRules } from './route.ts';

/**
 * Whether the router keeps a route's reply, to repeat it for a request with the same `Idempotency-Key`. It does for
 * every route that changes something, unless a repeat is harmless or the route declares that it reads the key itself.
 */
export function replaysReply(method: string, { access, headers = {}, isRepeatable }: RouteRules) {
  const changesNothing = ['GET', 'HEAD'].includes(method) || (typeof access === 'object' && access.audit === false);
  return !changesNothing && access !== 'public' && !isRepeatable && !('Idempotency-Key' in headers);
}
