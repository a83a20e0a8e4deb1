// Writes the made-up shop data beside this file. The same every time.
import { mkdirSync, writeFileSync } from 'node:fs';

let state = 2027;
function pick(items) {
  state = (state * 48_271) % 2_147_483_647;
  return items[state % items.length];
}
const upTo = (count) => Array.from({ length: count }, (_, at) => at + 1);
const write = (path, rows) =>
  writeFileSync(new URL(path, import.meta.url), `${rows.map((row) => row.join(',')).join('\n')}\n`);

const segments = ['Bakery', 'Bakery', 'Café', 'Café', 'Grocer', 'Restaurant', 'Wholesale'];
const customers = upTo(60).map((number) => [
  `C${String(number).padStart(3, '0')}`,
  pick(segments),
  pick(['North', 'South', 'East', 'West']),
]);
write('customers.csv', [['id', 'segment', 'region'], ...customers]);

const products = [
  ['Strong white', '18.40'],
  ['Wholemeal', '19.95'],
  ['Rye', '22.10'],
  ['Spelt', '31.25'],
  ['Semolina', '16.80'],
];
const statuses = ['shipped', 'shipped', 'shipped', 'shipped', 'shipped', 'packed', 'packed', 'cancelled'];
mkdirSync(new URL('orders', import.meta.url), { recursive: true });
for (const number of upTo(7)) {
  const day = `2026-12-${20 + number}`;
  const orders = upTo(80).map((at) => [
    number * 1000 + at,
    day,
    pick(customers)[0],
    ...pick(products),
    pick(upTo(12)),
    pick(statuses),
  ]);
  write(`orders/${day}.csv`, [
    ['order_id', 'day', 'customer_id', 'product', 'unit price', 'quantity', 'status'],
    ...orders,
  ]);
}
