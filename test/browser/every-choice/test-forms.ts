import { afterAll, beforeAll, expect, test } from 'vitest';
import { allowHosts, databases } from '../../services/services.ts';
import { webServer } from '../../support/loopback.ts';
import { portalForFile } from '../portal.ts';
import { submitEveryChoice } from './walk.ts';
import { orders, workspaceWithChoices } from './workspace.ts';

/** Declares a test for each form. */
export function testEveryChoice(forms) {
  const { server, signIn } = portalForFile({ allowHosts });
  let web;
  beforeAll(async () => {
    web = await webServer();
    web.routes.set('*', (response) => response.writeHead(200, { 'content-type': 'text/csv' }).end(orders));
    // Test files run side by side, and share the database.
    await databases.postgres.sql(`select pg_advisory_xact_lock(1);
    create table if not exists choices as select 1 as id, date '2026-01-01' as day, 'Oslo' as town, 1 as n`);
  });
  afterAll(() => web.close());

  test.for(forms)('every choice of the form $name is accepted', { timeout: 900_000 }, async (form, { annotate }) => {
    const tenant = await workspaceWithChoices(server, web.port);
    const options = { expectedStatuses: [400, 403, 404, 409, 422], reducedMotion: 'reduce' };
    const page = await signIn(form.isForOperator ? server.operator : tenant, '/', options);
    const { submissions, problems } = await submitEveryChoice(page, tenant, form);
    await annotate(`${submissions} submissions`);
    expect(problems).toEqual([]);
  });
}
