import { expect, test, vi } from 'vitest';
import { readJob } from '../../dashboard/features/jobs/drafts.ts';

const me = vi.hoisted(() => ({ name: '' }));
vi.mock('../../dashboard/api/client.ts', () => ({ api: { call: async () => me }, listAll: async () => [] }));
vi.mock('../../dashboard/api/queries.ts', () => ({}));
vi.mock('../../dashboard/ui/editor/use-draft.ts', () => ({}));

test.each([
  ['ann@example.com', { owner: 'ann@example.com', steps: {} }],
  ['setup', { steps: {} }],
])('a new workflow by %s starts as %o', async (name, definition) => {
  me.name = name;
  expect(await readJob('new')).toStrictEqual({ definition, liveVersion: 0 });
});
