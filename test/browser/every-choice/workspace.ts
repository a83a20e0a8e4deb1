import { databases } from '../../services/services.ts';

export const orders = 'id,day,town,n\n1,2026-01-01,Oslo,1\n2,2026-01-02,Lima,2\n';

/**
 * Creates a workspace with one of each thing that a form can name. Its database is a real one, and its other
 * connections point at `port`, the test's own web server.
 */
export async function workspaceWithChoices(server, port) {
  const tenant = await server.tenant({ slots: 20 });
  const url = `http://127.0.0.1:${port}/`;
  await tenant.upload('archive', orders);
  await tenant.upload('orders', orders);
  await tenant.put('/files/inbox/orders.csv', orders);
  await tenant.put('/files/exports/orders.csv', orders);
  await tenant.put('/projects/tidy', { base: 'orders', steps: ['all', 'a'].map((name) => ({ type: 'lens', name })) });
  for (const name of ['child', 'sibling']) await tenant.put(`/jobs/${name}`, { steps: { join: { type: 'logic' } } });
  await tenant.put('/events/arrival', { connection: 'inbox', path: 'new/*.csv' });
  await tenant.put('/calendars/office', { holidays: ['01-01'] });
  await tenant.put('/environments/large', { preferences: {} });
  await tenant.put('/service-accounts/loader', { role: 'editor' });
  await tenant.put('/members/analyst@example.com', { role: 'editor' });
  await tenant.put('/connections/web', { type: 'http', url, allowExport: true });
  await tenant.put('/connections/qlik', { type: 'qlik', url, apiKey: 'secret' });
  await tenant.put('/connections/chat', { type: 'slack', webhookUrl: url });
  await tenant.put('/connections/db', databases.postgres.connection);
  return tenant;
}
