import { Fault } from '../../core/fault.ts';
import {
  type Connection,
  type ConnectionOf,
  connection,
  connectionRights,
  isBuiltInConnection,
  isChannel,
  type StoredConnection,
} from '../../core/model/connection.ts';
import { parse } from '../../core/model/parse.ts';
import { formatInstant } from '../../core/workflow/view.ts';
import { connectorContext, withConnector } from '../connectors/open-connector.ts';
import { sendTestMessage } from '../notifications/test-message.ts';
import { qlik, qlikClient } from '../remote/qlik-client.ts';
import { throwUnlessOk } from '../remote/read-response.ts';
import { seal, unseal, withoutSealedSecrets } from '../secrets/connection-secrets.ts';
import type { ApiContext } from './context.ts';
import { type Handlers, setCreatedStatus } from './handlers.ts';
import { readPrecondition, tagged } from './preconditions.ts';

const requestConnectorContext = (c: ApiContext) => connectorContext(c.env, c.var.tenant.id);

function rejectBuiltIn(name: string) {
  if (isBuiltInConnection(name))
    throw new Fault('built-in', `"${name}" is built in, and has no definition.`, { status: 409 });
  return name;
}

export const sealConnection = async (c: ApiContext, name: string, definition: Connection) =>
  seal(rejectBuiltIn(name), definition, await c.var.tenant.connections.find(name), requestConnectorContext(c));

const savedConnection = async (c: ApiContext, name: string): Promise<StoredConnection | undefined> =>
  isBuiltInConnection(name) ? undefined : c.var.tenant.connections.get(name);

async function testQlik(c: ApiContext, name: string, stored: StoredConnection) {
  const unsealed = (await unseal(name, stored, requestConnectorContext(c))) as ConnectionOf<'qlik'>;
  await throwUnlessOk(await qlikClient(unsealed, c.env.ALLOWED_HOSTS).call('GET', '/api/v1/users/me'), qlik);
  return `Signed in to ${qlik}.`;
}

export const connectionHandlers = {
  async 'GET /connections'(c, { query }) {
    const { items, nextCursor } = await c.var.tenant.connections.list(query);
    const shown = items.map((item) => {
      return { ...item, definition: withoutSealedSecrets(item.definition), rights: connectionRights(item.definition) };
    });
    return { items: shown, nextCursor };
  },
  'GET /connections/{name}': async (c, { params }) =>
    withoutSealedSecrets(tagged(c, await c.var.tenant.connections.get(rejectBuiltIn(params.name)))),
  async 'PUT /connections/{name}'(c, { params: { name }, body }) {
    const stored = await sealConnection(c, name, body);
    setCreatedStatus(c, (await c.var.tenant.connections.put(name, stored, readPrecondition(c))).created);
    return withoutSealedSecrets(stored);
  },
  'DELETE /connections/{name}': (c, { params }) => c.var.tenant.connections.remove(rejectBuiltIn(params.name)),
  async 'POST /connections/{name}/test'(c, { params: { name }, body: draft }) {
    const isSaved = Object.keys(draft).length === 0;
    const stored = await (isSaved ? savedConnection(c, name) : sealConnection(c, name, parse(connection, draft)));
    if (stored?.type === 'qlik') return { message: await testQlik(c, name, stored) };
    if (stored && isChannel(stored)) return { message: await sendTestMessage(c.env, c.var.tenant, name, stored) };
    return { message: await withConnector(name, stored, requestConnectorContext(c), (connector) => connector.test()) };
  },
  async 'GET /connections/{name}/browse'(c, { params: { name }, query: { path, cursor } }) {
    const stored = await savedConnection(c, name);
    const { items, nextCursor } = await withConnector(name, stored, requestConnectorContext(c), (connector) =>
      connector.browse(path, cursor),
    );
    return { items: items.map((item) => ({ ...item, modifiedAt: formatInstant(item.modifiedAt) })), nextCursor };
  },
} satisfies Handlers;
