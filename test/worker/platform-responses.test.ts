import { DrizzleQueryError } from 'drizzle-orm';
import { expect, test } from 'vitest';
import { problemResponse } from '../../worker/api/problem.ts';
import { builtInConnector } from '../../worker/connectors/built-in.ts';
import { deleteUnder } from '../../worker/tenant-store.ts';

// Cloudflare documents these responses, but the local runtime never produces them.

test.each([
  'Network connection lost.',
  'D1 DB reset because its code was updated.',
  'Internal error while starting up D1 DB storage caused object to be reset.',
  'Cannot resolve D1 DB due to transient issue on remote node.',
  'D1 DB is overloaded. Too many requests queued.',
])('a request that meets "%s" gets a response that says to retry', (words) => {
  const { status, headers } = problemResponse(new DrizzleQueryError('select 1', [], new Error(`D1_ERROR: ${words}`)));
  expect([status, headers.get('retry-after')]).toEqual([503, '1']);
});

test('a listing of R2 whose first page is empty is still browsed and deleted', async () => {
  const key = 'tenants/t/inbox/a.csv';
  const object = { key, size: 1, uploaded: new Date(0), checksums: { toJSON: () => ({}) } };
  const pages = [];
  const deleted = [];
  const bucket = {
    async list({ cursor }) {
      expect(pages.push(cursor)).toBeLessThan(5);
      return { objects: cursor ? [object] : [], delimitedPrefixes: [], truncated: !cursor, cursor: 'next' };
    },
    delete: async (keys) => deleted.push(...keys),
  };
  expect((await builtInConnector('inbox', { bucket, tenantId: 't' }).browse('')).items).toMatchObject([
    { path: 'a.csv' },
  ]);
  await deleteUnder(bucket, 'tenants/t/');
  expect(deleted).toEqual([key]);
});
