import { z } from 'zod';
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
import { pageQuery } from '../../core/model/filters.ts';
import { parse } from '../../core/model/parse.ts';
import { withConnector } from '../connectors/open-connector.ts';
import { connectorContext } from '../connectors/task-connection.ts';
import { sendTestMessage } from '../notifications/test-message.ts';
import { throwUnlessOk } from '../remote/answer.ts';
import { qlik, qlikClient } from '../remote/qlik-client.ts';
import { masked, seal, unseal } from '../secrets/connection-secrets.ts';
import { bodyOf, definitionResponse } from './body.ts';
import { type ApiContext, newName, queryOf, router } from './context.ts';

const contextOf = (c: ApiContext) => connectorContext(c.env, c.var.tenant.id);

function refuseBuiltIn(name: string) {
  if (isBuiltInConnection(name))
    throw new Fault('built-in', `"${name}" is built in, and has no definition.`, { status: 409 });
  return name;
}

const sealed = async (c: ApiContext, name: string, given: Connection) =>
  seal(refuseBuiltIn(name), given, await c.var.tenant.connections.find(name), contextOf(c));

const saved = async (c: ApiContext, name: string): Promise<StoredConnection | undefined> =>
  isBuiltInConnection(name) ? undefined : c.var.tenant.connections.get(name);

async function testQlik(c: ApiContext, name: string, stored: StoredConnection) {
  const clear = (await unseal(name, stored, contextOf(c))) as ConnectionOf<'qlik'>;
  await throwUnlessOk(await qlikClient(clear, c.env.ALLOWED_HOSTS).ask('GET', '/api/v1/users/me'), qlik);
  return `Signed in to ${qlik}.`;
}

export const connectionRoutes = router()
  .get('/', async (c) => {
    const { items, nextCursor } = await c.var.tenant.connections.list(queryOf(c, pageQuery));
    const shown = items.map((item) => {
      return { ...item, definition: masked(item.definition), rights: connectionRights(item.definition) };
    });
    return c.json({ items: shown, nextCursor });
  })
  .get('/:name', async (c) =>
    definitionResponse(c, masked(await c.var.tenant.connections.get(refuseBuiltIn(c.req.param('name'))))),
  )
  .put('/:name', async (c) => {
    const name = newName(c);
    const stored = await sealed(c, name, await bodyOf(c, connection));
    const { created } = await c.var.tenant.connections.put(name, stored);
    return c.json(masked(stored), created ? 201 : 200);
  })
  .delete('/:name', async (c) => {
    await c.var.tenant.connections.remove(refuseBuiltIn(c.req.param('name')));
    return c.body(null, 204);
  })
  .post('/:name/test', async (c) => {
    const name = newName(c);
    const draft = await bodyOf(c, z.looseObject({}));
    const stored =
      Object.keys(draft).length > 0 ? await sealed(c, name, parse(connection, draft)) : await saved(c, name);
    if (stored?.type === 'qlik') return c.json({ message: await testQlik(c, name, stored) });
    if (stored && isChannel(stored))
      return c.json({ message: await sendTestMessage(c.env, c.var.tenant, name, stored) });
    return c.json({ message: await withConnector(name, stored, contextOf(c), (connector) => connector.test()) });
  })
  .get('/:name/browse', async (c) => {
    const name = c.req.param('name');
    const { path } = queryOf(c, z.object({ path: z.string().max(900).default('') }));
    const found = await withConnector(name, await saved(c, name), contextOf(c), (connector) => connector.browse(path));
    const items = found.map((item) => ({
      ...item,
      modifiedAt: item.modifiedAt && new Date(item.modifiedAt).toISOString(),
    }));
    return c.json({ items, nextCursor: null });
  });
