import { expect } from 'vitest';
import { failing, importing, setting, succeeding } from './outcomes.ts';

function randomStep(random, depth) {
  const inner = () => randomSteps(random, depth + 1);
  const kinds = [
    () => importing(`good${random.below(3)}`),
    () => importing(`long${random.below(2)}`),
    () => importing(random.pick(['good0', 'bad'])),
    () => importing(random.pick(['cut0', 'cut1', 'cutBad'])),
    () => setting('n', 'n + 1'),
    () => ({ type: 'wait', delay: `${random.below(20)}s` }),
    () => ({ type: 'wait', delay: '10s', timeLimit: '5s' }),
    () => ({ type: 'branch', conditions: ['A', 'B'].map((tag) => ({ tag, when: random.chance(0.6) })) }),
    () => ({ type: 'logic', logic: random.pick(['and', 'or']), onSkip: random.pick(['ignore', 'error', 'skip']) }),
    () => ({ type: 'logic', logic: 'or' }),
    () => ({ type: 'job', job: 'child' }),
  ];
  const containers = [
    () => ({ type: 'for-each', items: [1, 2], variable: 'item', steps: inner() }),
    () => ({
      type: 'chain',
      next: [
        ['a', 'b'],
        ['a', 'c'],
        ['b', 'd'],
        ['c', 'd'],
      ],
      task: importing(random.pick(['good1', 'good2', 'bad'])),
    }),
  ];
  return random.pick(
    depth < 2 ? [...kinds, ...containers] : depth > 0 ? [...kinds, () => ({ type: 'break' })] : kinds,
  )();
}

/** A graph whose end does not depend on timing. */
export function randomSteps(random, depth = 0) {
  const steps = {};
  for (let count = 1 + random.below(depth === 0 ? 10 : 3), at = 0; at < count; at++) {
    const after = Object.entries(steps)
      .filter(() => random.chance(1.5 / (at + 1)))
      .map(
        ([name, { type }]) => name + random.pick(type === 'branch' ? ['.A', '.B', '.error'] : ['', '', '', '.error']),
      );
    steps[`s${at}`] = {
      ...randomStep(random, depth),
      after,
      skip: random.chance(0.07),
      ignoreError: random.chance(0.15),
    };
  }
  return steps;
}

function outcomeOfCut(claim) {
  const { segment, segmentResults, checkpoint, work } = claim;
  if (!segment && !segmentResults) return { type: 'split', count: 5, workers: 2, plan: 'plan' };
  if (!segment) {
    expect(segmentResults).toEqual(['0', '1', '2', '3', '4']);
    return succeeding(claim);
  }
  if (segment.index === 1 && !checkpoint) return { type: 'snooze', delayMs: 0, checkpoint: 1 };
  if (segment.index === 3 && work.step.dataset === 'cutBad') return failing();
  return { type: 'done', result: { key: String(segment.index) } };
}

/** `bad` always fails, a `long` import takes three invocations, and a `cut` one five segments. */
export function outcomeByDataset(claim) {
  const dataset = claim.work.step?.dataset ?? '';
  const invocations = claim.checkpoint ?? 0;
  if (dataset === 'bad') return failing();
  if (dataset.startsWith('cut')) return outcomeOfCut(claim);
  return dataset.startsWith('long') && invocations < 2
    ? { type: 'snooze', delayMs: invocations * 3000, checkpoint: invocations + 1 }
    : succeeding(claim);
}
