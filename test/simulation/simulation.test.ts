import { expect, test } from 'vitest';
import { simulate } from './simulate.ts';

test('every guarantee holds under every kind of fault, and all work ends once the faults stop', async () => {
  const { failures, totals } = await simulate({ count: 300 });
  expect(failures).toEqual([]);
  expect([totals.seeds, Object.keys(totals.faults).length]).toEqual([300, 20]);
}, 300_000);
