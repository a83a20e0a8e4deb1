import { Fault, notFound } from '../../core/fault.ts';
import { isBuiltInConnection, type StoredConnection } from '../../core/model/connection.ts';
import { builtInConnector } from './built-in.ts';
import type { Connector, ConnectorContext } from './connector.ts';

async function openConnector(
  name: string,
  stored: StoredConnection | undefined,
  context: ConnectorContext,
): Promise<Connector> {
  if (isBuiltInConnection(name)) return builtInConnector(name, context);
  if (!stored) throw notFound('connection', name);
  throw new Fault('wrong-connection-type', `"${name}" holds neither files nor tables.`);
}

/** Opens a connection for the length of `use`. `stored` is left undefined for a built-in one. */
export async function withConnector<Result>(
  name: string,
  stored: StoredConnection | undefined,
  context: ConnectorContext,
  use: (connector: Connector) => Promise<Result>,
): Promise<Result> {
  const connector = await openConnector(name, stored, context);
  try {
    return await use(connector);
  } finally {
    await connector.close();
  }
}

/** Narrows a connector to the kind that a definition takes it for. */
export function holding<Holds extends Connector['holds']>(connector: Connector, holds: Holds) {
  if (connector.holds === holds) return connector as Extract<Connector, { holds: Holds }>;
  const advice = holds === 'files' ? 'a table or a query, not a path' : 'a path, not a table or a query';
  throw new Fault('wrong-connection-type', `This connection holds ${connector.holds}: give ${advice}.`);
}
