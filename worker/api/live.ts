import { Fault } from '../../core/fault.ts';
import { existingTenant } from '../directory/tenants.ts';
import { router } from './context.ts';

export const liveTicketRoutes = router().post('/tickets', async (c) => {
  const { tenant } = c.var;
  return c.json({ ticket: `${tenant.id}.${await tenant.object().issueTicket()}` }, 201);
});

const badTicket = () =>
  new Fault(
    'unauthorized',
    'Open a WebSocket with the protocols "millrace" and a fresh ticket from POST /live/tickets.',
    { status: 401 },
  );

/** The ticket is the only credential. It comes as a subprotocol, which unlike the URL is kept in no log. */
export const liveSocketRoutes = router().get('/', async (c) => {
  const [, tenantId, ticket] =
    /^millrace, *([\w-]+)\.([\w-]+)$/.exec(c.req.header('sec-websocket-protocol') ?? '') ?? [];
  if (!tenantId || !ticket || c.req.header('upgrade')?.toLowerCase() !== 'websocket') throw badTicket();
  const tenant = await existingTenant(c.env, tenantId);
  const response = await tenant.object().fetch(new Request(c.req.url, { headers: { upgrade: 'websocket', ticket } }));
  if (response.webSocket) return response;
  throw response.status === 429
    ? new Fault('too-many-sockets', 'The workspace has as many live sockets as it may.', { status: 429 })
    : badTicket();
});
