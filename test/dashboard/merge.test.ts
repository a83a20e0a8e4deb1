import fc from 'fast-check';
import { expect, test } from 'vitest';
import { describeValue } from '../../dashboard/ui/editor/describe-value.ts';
import { differences, mergeDocuments } from '../../dashboard/ui/editor/merge.ts';
import { describePath } from '../../dashboard/ui/text/form-words.ts';

const wait = (delay, more) => ({ type: 'wait', delay, ...more });
const loop = (steps) => ({ type: 'while', when: false, steps });
const merge = (base, mine, theirs, choose) => mergeDocuments({ base, mine, theirs }, choose);

test('two edits are combined field by field, and each conflict has its field and both values', () => {
  const base = { steps: { a: wait('1s'), b: wait('1s'), gone: wait('1s'), each: loop({ c: wait('1s') }) } };
  const mine = { steps: { a: wait('2s'), b: wait('2s'), each: loop({ c: wait('1s'), d: wait('1s') }) }, owner: 'me' };
  const theirs = {
    steps: { a: wait('1s', { skip: true }), b: wait('3s'), gone: wait('3s'), each: loop({ c: wait('3s') }) },
  };
  expect(merge(base, mine, theirs)).toEqual({
    merged: {
      steps: { a: wait('2s', { skip: true }), b: wait('2s'), each: loop({ c: wait('3s'), d: wait('1s') }) },
      owner: 'me',
    },
    conflicts: [
      { path: ['steps', 'b', 'delay'], base: '1s', mine: '2s', theirs: '3s' },
      { path: ['steps', 'gone'], base: wait('1s'), mine: undefined, theirs: wait('3s') },
    ],
  });
  const { steps } = merge(base, mine, theirs, ({ path }) => (path[1] === 'gone' ? 'theirs' : 'mine')).merged;
  expect([steps.b, steps.gone]).toEqual([wait('2s'), wait('3s')]);
});

test('settings that both sides added are combined, but two new steps of one name are not mixed', () => {
  const { merged, conflicts } = merge(
    {},
    { variables: { a: 1 }, step: wait('1s') },
    { variables: { b: 2 }, step: { type: 'wait', approval: {} } },
  );
  expect(merged).toEqual({ variables: { a: 1, b: 2 }, step: wait('1s') });
  expect(conflicts.map(({ path }) => path)).toEqual([['step']]);
});

test.each([
  ['both add', 'ab', 'abm', 'abt', 'abtm'],
  ['both add the same item', 'ab', 'axbm', 'abx', 'abxm'],
  ['one removes and one adds', 'abc', 'ac', 'tabc', 'tac'],
  ['each edits other items', 'abc', 'mbn', 'atc', 'mtn'],
  ['both edit one item', 'abc', 'amc', 'atcd', 'amcd', [1]],
  ['one edits what the other removes', 'abc', 'amc', 'ac', 'amc', []],
  ['one moves what the other removes', 'abc', 'bca', 'bc', 'bca', []],
])('lists are merged when %s', (_, base, mine, theirs, merged, conflictAt) => {
  const result = merge([...base], [...mine], [...theirs]);
  expect(result.merged.join('')).toBe(merged);
  expect(result.conflicts.map(({ path }) => path)).toEqual(conflictAt ? [conflictAt] : []);
});

test('a merge of lists without a conflict keeps what either side added, and drops what either side removed', () => {
  const list = fc.shuffledSubarray([...'abcdef']).chain((items) => fc.constantFrom(items, items.toSorted()));
  fc.assert(
    fc.property(list, list, list, (base, mine, theirs) => {
      const { merged, conflicts } = merge(base, mine, theirs);
      const isKept = (item) => !base.includes(item) || (mine.includes(item) && theirs.includes(item));
      if (conflicts.length === 0)
        expect(merged.toSorted()).toEqual([...new Set([...mine, ...theirs])].filter(isKept).sort());
    }),
    { seed: 1, numRuns: 3000 },
  );
});

const calendar = (days) => ({ definition: days ? { workingWeekdays: days.split(' ') } : {} });

test.each([
  ['both start from the default', '', 'Mon Tue Wed Thu', 'Mon Tue Wed Thu Fri Sat', 'Mon Tue Wed Thu Sat'],
  ['one returns to the default', 'Mon Tue Wed Thu Fri Sat', '', 'Tue Wed Thu Fri Sat', 'Tue Wed Thu Fri'],
  ['one only spells out the default', '', 'Mon Tue Wed Thu Fri', 'Sat Sun', 'Sat Sun'],
])('working days are combined when %s', (_, base, one, other, merged) => {
  const expected = { merged: calendar(merged), conflicts: [] };
  expect(merge(calendar(base), calendar(one), calendar(other))).toEqual(expected);
  expect(merge(calendar(base), calendar(other), calendar(one))).toEqual(expected);
});

test('a change to the default working days is shown as the day that changed', () => {
  const path = ['definition', 'workingWeekdays', 4];
  expect(differences(calendar(''), calendar('Mon Tue Wed Thu'))).toEqual([{ path, before: 'Fri' }]);
  expect(differences(calendar('Mon Tue Wed Thu'), calendar(''))).toEqual([{ path, after: 'Fri' }]);
});

test.each(['holidays', 'recipients', 'notifications', 'triggers'])('absent %s are an empty list', (key) => {
  expect(merge({}, { [key]: ['m'] }, { [key]: ['t'] })).toEqual({ merged: { [key]: ['t', 'm'] }, conflicts: [] });
  expect(merge({ [key]: ['a'] }, {}, { [key]: ['a', 't'] })).toEqual({ merged: { [key]: ['t'] }, conflicts: [] });
});

test('two first wires into one step are both kept', () => {
  const job = (after) => ({ steps: { last: wait('1s', after && { after }) } });
  expect(merge(job(), job(['m']), job(['t']))).toEqual({ merged: job(['t', 'm']), conflicts: [] });
});

test.each([
  ['both set it', undefined, ['a'], ['a', 'b']],
  ['one removes it', ['a'], undefined, ['a', 'b']],
])('a list whose default is not known is a choice when %s', (_, base, mine, theirs) => {
  const step = (alertOn) => ({ steps: { chain: { type: 'chain', ...(alertOn && { alertOn }) } } });
  expect(merge(step(base), step(mine), step(theirs))).toEqual({
    merged: step(mine),
    conflicts: [{ path: ['steps', 'chain', 'alertOn'], base, mine, theirs }],
  });
});

test("a calendar's changes are written as its form writes them", () => {
  const newYear = (name) => ({ date: '2027-01-01', name });
  const lines = (before, after) =>
    differences(before, after).map(
      (each) => `${describePath(each.path)}: ${describeValue(each.after, each.before, each.path)}`,
    );
  expect(lines({}, { ...calendar('Mon Tue Wed Thu Fri Sat').definition, holidays: [newYear('New Year')] })).toEqual([
    'Working days: Sat',
    'Holidays: 2027-01-01 New Year',
  ]);
  expect(lines({ holidays: [newYear('Old')] }, { holidays: [newYear('New')] })).toEqual(['Holidays: 2027-01-01 New']);
  expect(describeValue([newYear('New Year'), '12-25'], [], ['holidays'])).toBe('2027-01-01 New Year, 12-25');
});

test('differences name each field and list item, with its old and new value', () => {
  const before = { days: ['a', 'b', 'c'], steps: { s: wait('1s') }, constructor: 1 };
  const after = { days: ['b', 'c', 'd'], steps: { s: wait('2s'), t: wait('1s') }, deadline: { by: '7:00' } };
  expect(differences(before, after)).toEqual([
    { path: ['days', 0], before: 'a' },
    { path: ['days', 2], after: 'd' },
    { path: ['steps', 's', 'delay'], before: '1s', after: '2s' },
    { path: ['steps', 't'], after: wait('1s') },
    { path: ['deadline', 'by'], after: '7:00' },
    { path: ['constructor'], before: 1 },
  ]);
});

test('a long text is shown around the place where it differs', () => {
  const code = (limit) => `${'// a line\n'.repeat(100)}if (n > ${limit})${'\n// more'.repeat(100)}`;
  expect(describeValue(code(5), code(70))).toMatch(/^….{0,60}if \(n > 5\).{0,60}…$/s);
  expect(describeValue({ days: ['Mon', 'Tue'], on: true })).toBe('days: (Mon, Tue), on: Yes');
});
