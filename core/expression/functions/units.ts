import { bigPowerOfTen, powerOfTen } from '../../columns/exact.ts';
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

/** Digits past those of a double, which leave its rounding beyond doubt in practice. */
const quotientDigits = 80;

/** The double nearest to `a * 10^shift / b`. It is rounded only once, so 4.05 / 6 is 0.675 and not just below. */
export function divideUnits(a: Units, b: Units, shift: number): number {
  const above = Number(a) * powerOfTen(Math.max(0, shift));
  const below = Number(b) * powerOfTen(Math.max(0, -shift));
  if (Number.isSafeInteger(above) && Number.isSafeInteger(below)) return above / below + 0;
  return Number(`${(BigInt(a) * bigPowerOfTen(quotientDigits)) / BigInt(b)}e${shift - quotientDigits}`);
}
