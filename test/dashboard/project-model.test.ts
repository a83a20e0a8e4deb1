import { expect, test } from 'vitest';
import { histogramBins } from '../../dashboard/features/projects/model/conditions.ts';
import { insertionIndex, unpublishedSteps } from '../../dashboard/features/projects/model/lenses.ts';

const labels = (min, max) =>
  histogramBins({ name: 'x', type: 'number', min, max, distinct: 99, top: [], histogram: Array(20).fill(1) }).map(
    ({ label }) => label,
  );

test.each([
  [100_000, 100_010, '100000 to 100000.5'],
  [0, 10, '0 to 0.5'],
  [1.000_000_1, 1.000_000_3, '1.0000001 to 1.00000011'],
])('the bars of a histogram from %s to %s have ends that differ', (min, max, first) => {
  expect(labels(min, max)[0]).toBe(first);
  expect(new Set(labels(min, max).flatMap((label) => label.split(' to '))).size).toBe(21);
});

const [lens, filter, checks] = ['lens', 'filter', 'checks'].map((type) => ({ type }));

test.each([
  ['before a selected lens', [filter, lens], 2, 'sort', 1],
  ['before the lens of selected checks', [lens, checks], 2, 'sort', 0],
  ['before a check of the row count', [{ ...checks, checks: [{ rowCountWithin: 0 }] }, lens], 2, 'sort', 0],
  ['after any other step', [lens, filter], 2, 'sort', 2],
  ['after a muted lens', [{ ...lens, muted: true }], 1, 'sort', 1],
  ['after a lens if it is a lens', [lens], 1, 'lens', 1],
  ['after a lens if it is a check', [lens], 1, 'checks', 1],
])('a new step goes %s', (_, steps, selected, type, at) => {
  expect(insertionIndex(steps, selected, type)).toBe(at);
});

test('only steps that change rows after the last lens are unpublished', () => {
  expect(unpublishedSteps([filter, lens, checks, { ...filter, muted: true }, filter])).toEqual([5]);
  expect(unpublishedSteps([filter])).toEqual([]);
});
