import { expect, test } from 'vitest';
import { describeDetails } from '../../dashboard/features/access/audit-details.ts';

test.each([
  [null, []],
  [{ run: 'an-id' }, []],
  [{ before: null, after: { role: 'viewer' } }, ['Role: viewer']],
  [
    { before: { role: 'viewer', connections: { use: ['inbox', 'lake'] } }, after: { role: 'editor' } },
    ['Role: viewer → editor', 'May use: inbox, lake → all'],
  ],
  [{ key: 'an-id', name: 'Script', role: 'operator', jobs: null }, ['Name: Script', 'Role: operator']],
  [{ slots: 4, guardrails: { daily: 10, weekly: null } }, ['Run slots: 4', 'Runs a day: 10', 'Runs a week: none']],
  [{ status: 403 }, ['Not allowed']],
])("an audit entry's details %j read as %j", (details, phrases) => {
  expect(describeDetails(details)).toEqual(phrases);
});
