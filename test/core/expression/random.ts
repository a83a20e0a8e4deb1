import { schemaOf } from './evaluation.ts';

export function randomFrom(seed) {
  let state = seed * 7919;
  const below = (limit) => {
    state = (state * 48_271) % 2_147_483_647;
    return Math.floor((state / 2_147_483_647) * limit);
  };
  return { below, pick: (options) => options[below(options.length)] };
}

export const schema = schemaOf({
  i: 'integer',
  j: 'integer',
  big: 'integer',
  m: 'decimal(2)',
  w: 'decimal(4)',
  f: 'number',
  s: 'text',
  u: 'text',
  digits: 'text',
  p: 'boolean',
  q: 'boolean',
  d: 'date',
  t: 'timestamp(instant)',
});

/** Rows with nulls, long integers, wide decimals and text from every plane. */
export function randomRows(seed, count) {
  const { below, pick } = randomFrom(seed);
  const digits = (length) => Array.from({ length }, () => below(10)).join('');
  const sign = () => pick(['', '', '-']);
  const pieces = ['a', 'b', 'ab', ' ', 'Zoë', 'é', 'É', 'я', '日本', '😀', '\ufb2c', '%', '7', 'A'];
  const text = (most) => Array.from({ length: below(most) }, () => pick(pieces)).join('');
  const moment = () => new Date(pick([1.69e12, 1.69e12, -4e10]) + below(8e7) * 1000 + pick([0, 0, 250])).toISOString();
  const cells = [
    () => below(101) - 50,
    () => below(7) - 3,
    () => pick(['9007199254740993', '9007199254740991', '9223372036854775807', `${sign()}1${digits(below(18))}`]),
    () => pick(['0', '1.50', `${sign()}${below(1000)}.${digits(2)}`, `${sign()}${below(10)}.${digits(1)}5`]),
    () => `${sign()}1${digits(pick([1, 11, 12, 20]))}.${digits(4)}`,
    () => (below(2e6) - 1e6) / 7001,
    () => text(6),
    () => text(3),
    () =>
      pick([
        'x',
        ' 12 ',
        '1e2',
        '1.2.3',
        '-',
        `${sign()}${below(1e5)}.${digits(below(5) + 1)}`,
        digits(19),
        '.5',
        '+7',
      ]),
    () => below(2) === 0,
    () => below(2) === 0,
    () => moment().slice(0, 10),
    () => moment().replace('Z', ''),
  ];
  return Array.from({ length: count }, () => cells.map((cell) => (below(8) === 0 ? null : cell())));
}
