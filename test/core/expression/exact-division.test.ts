import { expect, test } from 'vitest';
import { divideRounded, formatUnits } from '../../../core/columns/exact.ts';
import { formula, onRows } from './evaluation.ts';
import { randomFrom } from './random.ts';

test.each([
  ['round(a / b, 2)', '4.05', '6', 0.68],
  ['round(-a / b, 2)', '4.05', '6', -0.68],
  ['to_decimal(a / b, 2)', '4.05', '6', 0.68],
  ["format_number(a / b, '0.00')", '4.05', '6', '0.68'],
  ['round(divide(a, b, 0), 2)', '4.05', '6', 0.68],
  ['floor(a / b)', '0.30', '0.10', 3],
  ['ceiling(a / b)', '2.10', '0.30', 7],
  ['a / b = 3', '0.30', '0.10', true],
  ['round((a / b - 1) * 100, 1)', '81', '80', 1.3],
  ['round(a / b * 100)', '57', '200', 29],
  ['round(a / 3 * b, 2)', '0.55', '0.30', 0.06],
  ['to_integer(a / b * 100)', '57', '200', 29],
  ['fixed(-(a / b) * 100, 0)', '57', '200', '-29'],
  ['floor(a / b * 100)', '29', '100', 29],
  ['round(average(a, b), 2)', '0.01', '0.06', 0.04],
  ['round(average(list(a, b)), 2)', '0.01', '0.06', 0.04],
  ['round(median(a, b), 2)', '0.01', '0.06', 0.04],
  ['round(percentile(list(a, b), 0.1), 2)', '0.29', '0.84', 0.35],
  ['round(product(a, b), 2)', '0.35', '0.10', 0.04],
  ['round(a / b, 2)', '4050000000000000000000.00', '6000000000000000000000', 0.68],
  ['round(average(a, b) * 100)', '0.28', '0.29', 29],
  ['round(to_number(a / b) * 100)', '57', '200', 29],
  ['round(a ^ 2, 3) + 0 * b', '1.15', '0', 1.323],
  ['round(power(a, b), 3)', '1.15', '2', 1.323],
  ['round(1 / (a / b), 2)', '1', '0', null],
])('%s of %s and %s is %j', (source, a, b, result) => {
  const cells = [a, b];
  expect(onRows(source, { a: 'decimal(2)', b: 'decimal(2)' }, [cells, cells]).cells).toEqual([result, result]);
  if (result !== null) expect(formula(source.replace(/\b[ab]\b/g, (name) => (name === 'a' ? a : b)))).toBe(result);
});

test('rounded quotients of amounts equal those of exact arithmetic', () => {
  const { below } = randomFrom(5);
  const rows = Array.from({ length: 20_000 }, () => [below(200_000) - 50_000, 1 + below(40), 1 + below(300)]);
  const cells = rows.map(([cents, count, rate]) => [formatUnits(cents, 2), count, formatUnits(rate, 1)]);
  const types = { amount: 'decimal(2)', count: 'integer', rate: 'decimal(1)' };
  const formulas = {
    'amount / count': (cents, count) => [cents, count],
    'amount / count * rate': (cents, count, rate) => [cents * rate, count * 10n],
    'amount - amount / 100 * rate': (cents, _, rate) => [cents * (1000n - rate), 1000n],
  };
  for (const [source, fraction] of Object.entries(formulas)) {
    const exact = rows.map((row) => Number(divideRounded(...fraction(...row.map(BigInt)))) / 100);
    expect(onRows(`round(${source}, 2)`, types, cells).cells, source).toEqual(exact);
  }
});

test('roundings inside each other do not multiply the work', () => {
  const source = `${'round('.repeat(40)}a${' / 2 * 2)'.repeat(40)}`;
  expect(onRows(source, { a: 'integer' }, [[7], [8]]).cells).toEqual([7, 8]);
  expect(formula(source, { a: 7 })).toBe(7);
});
