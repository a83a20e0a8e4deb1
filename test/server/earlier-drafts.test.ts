import { describe, expect, test } from 'vitest';
import { clientWithRole, statusOf } from '../support/access.ts';
import { serverForFile } from '../support/shared-server.ts';

const server = serverForFile();

/** Each kind's definition, and how its routes save over the draft that was last read. */
const kinds = {
  job: {
    definition: (description) => ({ description, steps: { pause: { type: 'wait', delay: '1ms' } } }),
    save: (client, definition, read, query) =>
      client.put(`/jobs/x/draft${query}`, { definition, revision: read?.revision }),
    makeLive: '/jobs/x/deploy',
  },
  project: {
    definition: (description) => ({ description, base: 'orders', steps: [] }),
    save: (client, definition, read, query) =>
      client.put(`/projects/x/draft${query}`, definition, read && { 'if-match': read.etag }),
    makeLive: '/projects/x/draft/save',
  },
};

async function createWorkspace(kind) {
  const tenant = await server.tenant();
  await tenant.upload('orders', 'id\n1\n');
  const [ada, bo] = [await clientWithRole(tenant, 'editor'), await clientWithRole(tenant, 'editor')];
  const path = `/earlier-drafts/${kind}/x`;
  let lastRead;
  return {
    ...{ tenant, ada, bo, path },
    async save(client, description, query = '') {
      lastRead = await kinds[kind].save(client, kinds[kind].definition(description), lastRead, query);
    },
    async discard() {
      await ada.send('DELETE', `/${kind}s/x/draft`);
      lastRead = undefined;
    },
    async listKept() {
      const { items } = await tenant.get(path);
      const drafts = await Promise.all(items.map(({ revision }) => tenant.get(`${path}/${revision}`)));
      expect(drafts).toMatchObject(items);
      return drafts.map(
        ({ definition, savedBy }) => `${definition.description} by ${{ [ada.name]: 'ada', [bo.name]: 'bo' }[savedBy]}`,
      );
    },
  };
}

describe.each(Object.keys(kinds))("a %s's draft", (kind) => {
  test('is kept when it is discarded, replaced or changed by another author, but not when its author goes on', async () => {
    const { ada, bo, path, save, discard, listKept } = await createWorkspace(kind);
    await save(ada, 'one');
    await save(ada, 'two');
    expect(await listKept()).toEqual([]);
    await save(bo, 'three');
    await save(bo, 'four', '?keepReplaced=true');
    await discard();
    const kept = ['four by bo', 'three by bo', 'two by ada'];
    expect(await listKept()).toEqual(kept);

    await save(ada, 'five');
    await ada.post(kinds[kind].makeLive, {});
    expect(await listKept()).toEqual(kept);
    await ada.send('DELETE', `/${kind}s/x`);
    expect(await statusOf(ada, 'GET', path)).toBe(404);
  });

  test('names everybody whose work it holds, and tells them if somebody else replaces or discards it', async () => {
    const { tenant, ada, bo, save, discard } = await createWorkspace(kind);
    const lostBy = async (client) => (await client.get('/lost-drafts')).items;
    await save(bo, 'one');
    await save(ada, 'two');
    expect((await tenant.get(`/${kind}s/x/draft`)).authors).toEqual([bo.name, ada.name]);
    expect(await lostBy(bo)).toEqual([]);
    await discard();
    expect(await lostBy(bo)).toMatchObject([{ kind, name: 'x', replacedBy: ada.name }]);
    expect(await lostBy(ada)).toEqual([]);
    await save(bo, 'two');
    expect(await lostBy(bo)).toEqual([]);

    // However often a colleague replaces drafts, the one that its author has yet to miss stays.
    for (let at = 0; at < 22; at++) await save(tenant, `other ${at}`, '?keepReplaced=true');
    const [{ revision }] = await lostBy(bo);
    expect((await bo.get(`/earlier-drafts/${kind}/x/${revision}`)).definition.description).toBe('two');
    await bo.delete(`/lost-drafts/${revision}`);
    expect([await lostBy(bo), await lostBy(ada)]).toMatchObject([[], [{ revision }]]);
    await tenant.delete(`/earlier-drafts/${kind}/x`);
    expect(await lostBy(ada)).toEqual([]);
  });

  test('is kept until 20 later ones are, counts as storage, and can be deleted by an admin', async () => {
    const { tenant, ada, path, save, listKept } = await createWorkspace(kind);
    const before = await tenant.get('/storage');
    const descriptions = Array.from({ length: 23 }, (_, at) => `é${at}`);
    for (const description of descriptions) await save(ada, description, '?keepReplaced=true');
    const kept = descriptions.slice(2, 22).reverse();
    expect(await listKept()).toEqual(kept.map((description) => `${description} by ada`));
    const drafts = Buffer.byteLength(kept.map((each) => JSON.stringify(kinds[kind].definition(each))).join(''));
    expect(await tenant.get('/storage')).toEqual({ ...before, drafts, used: before.used + drafts });

    expect(await statusOf(await server.tenant(), 'GET', path)).toBe(404);
    expect(await statusOf(ada, 'GET', `${path}/unknown`)).toBe(404);
    expect(await statusOf(ada, 'DELETE', path)).toBe(403);
    expect(await statusOf(tenant, 'DELETE', path)).toBe(204);
    expect(await tenant.get('/storage')).toEqual(before);
  });
});

test('If-Match: * keeps the draft that it replaces, and a rejected save keeps nothing', async () => {
  const { ada, bo, save, listKept } = await createWorkspace('project');
  await save(ada, 'one');
  expect((await bo.send('PUT', '/projects/x/draft', {}, { 'if-match': '"old"' })).status).toBe(409);
  await ada.put('/projects/x/draft', {}, { 'if-match': '*' });
  expect(await listKept()).toEqual(['one by ada']);
  expect((await ada.send('GET', '/earlier-drafts/dataset/x')).body.code).toBe('invalid-kind');
});
