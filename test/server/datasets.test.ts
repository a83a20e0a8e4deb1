import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { serverForFile } from '../support/shared-server.ts';

const server = serverForFile();
const problem = (status, code, detail = /./) => ({ status, body: { code, detail: expect.stringMatching(detail) } });

describe('an upload', () => {
  it('becomes a version whose rows and download keep leading zeros and long ids', async () => {
    const t = await server.tenant();
    const text = 'zip,id,price,day\n00501,9007199254740993,0.10,2027-01-03\n10001,9007199254740992,,2027-01-04\n';
    const expected = {
      version: 1,
      rowCount: 2,
      columns: ['text', 'integer', 'decimal', 'date'].map((type) => expect.objectContaining({ type })),
    };
    expect(await t.upload('places', text)).toMatchObject({ ...expected, guesses: { separator: ',' } });
    expect(await t.get('/datasets/places')).toMatchObject(expected);
    expect(await t.get('/datasets/places/rows?offset=1&limit=5')).toMatchObject({
      rowCount: 2,
      rows: [['10001', '9007199254740992', null, '2027-01-04']],
    });
    expect((await t.get('/datasets/places/rows?offset=9')).rows).toEqual([]);
    expect((await t.get('/datasets/places/download?format=csv')).replaceAll('\r', '')).toBe(text);
  });

  it('takes parse options and load rules from the query, and a body of unknown length', async () => {
    const t = await server.tenant();
    await t.upload('people', Buffer.from('id;name\n1;Zoë\n2;Al\n', 'latin1'), 'filename=a.csv&encoding=windows-1252');
    const stream = new Blob([gzipSync('id,name\n2,Bo\n')]).stream();
    const answer = await t.upload('people', stream, 'filename=b.csv.gz&write=upsert&identifiers=id');
    expect(answer).toMatchObject({ version: 2, counts: { replaced: 1 } });
    expect(await t.rows('people')).toEqual([
      [1, 'Zoë'],
      [2, 'Bo'],
    ]);
    expect((await t.get('/datasets/people/rows?version=1')).rows[1]).toEqual([2, 'Al']);
  });

  it('takes turns with other uploads to the same dataset', async () => {
    const t = await server.tenant();
    await Promise.all([1, 2, 3, 4, 5, 6].map((n) => t.upload('log', `n,m\n${n},0\n`, 'mode=keep')));
    expect((await t.rows('log')).map(([n]) => n).sort()).toEqual([1, 2, 3, 4, 5, 6]);
  });

  it('is hidden from other tenants', async () => {
    const [t, other] = [await server.tenant(), await server.tenant()];
    await t.upload('secret', 'a,b\n1,2\n');
    for (const route of ['', '/rows', '/download', '/versions', '/profile', '/compare', '/lineage', '/rejects']) {
      expect(await other.send('GET', `/datasets/secret${route}`)).toMatchObject(problem(404, 'not-found'));
    }
  });
});

it('imports from the inbox, publishes and exports', async () => {
  const t = await server.tenant();
  await t.put('/files/inbox/orders/a.csv', 'id,amount\n1,0.10\n2,0.20\n');
  await t.put('/projects/total', {
    base: 'orders',
    steps: [
      { type: 'group', by: [], aggregates: { total: 'sum(amount)' } },
      { type: 'lens', name: 'all' },
    ],
  });
  const lens = { lens: 'all', dataset: 'total', export: { connection: 'exports', path: 'total.csv' } };
  await t.put('/jobs/nightly', {
    steps: {
      load: { type: 'import', dataset: 'orders', from: { connection: 'inbox', path: 'orders/*.csv' } },
      publish: { type: 'publish', after: ['load'], project: 'total', lenses: [lens] },
    },
  });
  expect(await t.run('nightly')).toMatchObject({ state: 'success' });
  expect(await t.get('/files/exports/total.csv')).toMatch(/^total\r?\n0\.30\r?\n$/);
});
