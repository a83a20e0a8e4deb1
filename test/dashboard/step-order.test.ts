import { expect, test } from 'vitest';
import { stepsInRunOrder } from '../../dashboard/features/runs/step-order.ts';

const pending = { state: 'pending' };
const startedAt = (second) => ({ state: 'success', startedAt: `2027-01-04T12:00:0${second}.000Z` });

test('a timeline lists each step after those that it follows, in loops and chains too', () => {
  const reviewed = { publish: { type: 'publish', after: ['review'] }, review: { type: 'wait' } };
  const definitions = {
    chain: { type: 'chain', after: ['each'] },
    each: { type: 'for-each', steps: reviewed, after: ['publish'] },
    ...reviewed,
  };
  const views = {
    chain: { ...pending, tasks: { last: pending, second: startedAt(2), first: startedAt(1) } },
    each: { ...pending, iterations: [{ iteration: 1, steps: { publish: pending, review: pending } }] },
    publish: startedAt(0),
    review: startedAt(0),
  };
  expect(stepsInRunOrder(views, definitions).map(({ label }) => label)).toEqual([
    ...['review', 'publish', 'each', 'each[1]/review', 'each[1]/publish'],
    ...['chain', 'chain/first', 'chain/second', 'chain/last'],
  ]);
});
