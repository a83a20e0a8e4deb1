import { expect, test } from 'vitest';
import { changedFirst } from '../../dashboard/ui/data/changed-first.ts';

const names = ['name', 'city', 'id', 'price', 'note'];
const changes = [
  { before: ['a', 'x', 1, 5, null], after: ['a', 'x', 1, 5, 'new'] },
  { before: ['b', 'x', 2, 5, null], after: ['b', 'x', 2, 6, null] },
];

test('changed columns come straight after the identifier, or after the first column if none is known', () => {
  expect(changedFirst(names, changes, 'id')).toEqual([2, 3, 4, 0, 1]);
  expect(changedFirst(names, changes)).toEqual([0, 3, 4, 1, 2]);
});
