import { isDeepStrictEqual } from 'node:util';
import { requireConnection } from '../../core/access/rights.ts';
import { type EventDefinition, firesOnUpload } from '../../core/model/event.ts';
import { type Precondition, requirePrecondition } from '../../durable-objects/tenant/store/preconditions.ts';
import { connectorContext, requireKind, withConnector } from '../connectors/open-connector.ts';
import { pollFiles } from '../connectors/watch/poll-files.ts';
import { baselineKey, eventFolder, writePollState } from '../connectors/watch/poll-state.ts';
import { deleteUnder, tenantPrefix } from '../tenant-store.ts';
import { withTimeout } from '../timeouts.ts';
import type { ApiContext } from './context.ts';
import { definitionHandlers } from './definitions.ts';

const baselineTimeoutMs = 5000;

/**
 * Records which files exist when an Event (a watch for new files) is saved, so that telling new files from old does not
 * depend on another machine's clock. If the connection times out, the first poll uses the files' times instead.
 */
async function recordBaseline(c: ApiContext, name: string, event: EventDefinition, precondition?: Precondition) {
  const { tenant } = c.var;
  requireConnection(await tenant.access.caller(), 'use', event.connection);
  const before = await tenant.events.find(name);
  // The tenant checks this again as it saves, but a refused request must not replace the saved Event's baseline.
  requirePrecondition(precondition, before, 'event', name);
  const isSame = before?.connection === event.connection && before.path === event.path;
  if (firesOnUpload(event) || (isSame && isDeepStrictEqual(before.readiness, event.readiness))) return;
  const context = { ...connectorContext(c.env, tenant.id), metadataOnly: true };
  const request = { path: event.path, isHandled: () => true, maxReady: 0, heartbeat: async () => {} };
  const polling = withConnector(event.connection, await tenant.connections.find(event.connection), context, (files) =>
    pollFiles(requireKind(files, 'files'), request),
  );
  const seen = await withTimeout(baselineTimeoutMs, polling).catch(() => undefined);
  const key = baselineKey(name, event);
  await (seen ? writePollState(context.store, key, seen.state) : context.store.delete([key]));
}

export const eventHandlers = definitionHandlers('/events', (tenant, c) => ({
  get: (name) => tenant.events.get(name),
  list: (request) => tenant.events.list(request),
  async put(name, event, precondition) {
    await recordBaseline(c, name, event, precondition);
    return tenant.events.put(name, event, precondition);
  },
  async remove(name) {
    await tenant.events.remove(name);
    await deleteUnder(c.env.BUCKET, tenantPrefix(tenant.id) + eventFolder(name));
  },
}));
