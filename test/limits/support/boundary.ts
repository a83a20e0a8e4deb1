import { expect, test } from 'vitest';

const outcomeOf = async (attempt, size) => {
  try {
    await attempt(size);
    return 'It was accepted.';
  } catch (error) {
    return `${error.code}: ${error.message}`;
  }
};

/** A row is what is limited, its limit, an attempt at a given size, and the refusal of one more (or of `past`). */
export const testLimits = (rows) =>
  test.each(rows)('%s: %d, and no more', async (_, limit, attempt, refusal, past = limit + 1) => {
    await attempt(limit);
    expect(await outcomeOf(attempt, past)).toMatch(refusal);
  });

/** For limits that cut short and do not refuse. */
export function whole(isWhole) {
  if (!isWhole) throw new Error('It was cut short.');
}
