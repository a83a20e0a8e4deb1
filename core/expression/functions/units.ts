import { narrow, type Units } from '../scalar.ts';

// These serve integers and decimals, whose results move to bigints where doubles would round.

export function addUnits(a: Units, b: Units): Units {
  if (typeof a === 'number' && typeof b === 'number' && Number.isSafeInteger(a + b)) return a + b;
  return narrow(BigInt(a) + BigInt(b));
}

export function multiplyUnits(a: Units, b: Units): Units {
  if (typeof a === 'number' && typeof b === 'number' && Number.isSafeInteger(a * b)) return a * b + 0;
  return narrow(BigInt(a) * BigInt(b));
}

/** Has the sign of `a`. Serves floats too. */
export const remainder = (a: Units, b: Units): Units =>
  typeof a === 'number' && typeof b === 'number' ? (a % b) + 0 : narrow(BigInt(a) % BigInt(b));

export const negate = (a: Units): Units => (typeof a === 'number' ? 0 - a : -a);
