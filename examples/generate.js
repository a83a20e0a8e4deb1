// Writes the examples' made-up data, for a flour mill. The same every time.
import { mkdirSync, writeFileSync } from 'node:fs';

let state = 2027;
function pick(items) {
  state = (state * 48_271) % 2_147_483_647;
  return items[state % items.length];
}
const upTo = (count) => Array.from({ length: count }, (_, at) => at + 1);
function write(path, rows) {
  const file = new URL(path, import.meta.url);
  mkdirSync(new URL('.', file), { recursive: true });
  writeFileSync(file, `${rows.map((row) => row.join(',')).join('\n')}\n`);
}

const segments = ['Bakery', 'Bakery', 'Café', 'Café', 'Grocer', 'Restaurant', 'Wholesale'];
const customers = upTo(60).map((number) => [
  `C${String(number).padStart(3, '0')}`,
  pick(segments),
  pick(['North', 'South', 'East', 'West']),
]);
write('nightly-sales/customers.csv', [['id', 'segment', 'region'], ...customers]);

const products = [
  ['Strong white', '18.40'],
  ['Wholemeal', '19.95'],
  ['Rye', '22.10'],
  ['Spelt', '31.25'],
  ['Semolina', '16.80'],
];
const statuses = ['shipped', 'shipped', 'shipped', 'shipped', 'shipped', 'packed', 'packed', 'cancelled'];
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
  write(`nightly-sales/orders/${day}.csv`, [
    ['order_id', 'day', 'customer_id', 'product', 'unit price', 'quantity', 'status'],
    ...orders,
  ]);
}

const tickets = (number) =>
  upTo(12).map((at) => [number * 100 + at, pick(['wheat', 'rye', 'spelt']), 18_000 + 20 * pick(upTo(400))]);
const writeTickets = (folder, number, rows) =>
  write(`late-files/${folder}/2026-12-0${number}.csv`, [
    ['ticket', 'day', 'grain', 'kg'],
    ...rows.map(([ticket, ...rest]) => [ticket, `2026-12-0${number}`, ...rest]),
  ]);
for (const number of [1, 4]) writeTickets('on-time', number, tickets(number));
writeTickets('late', 3, tickets(3));
const right = tickets(2);
writeTickets('corrected', 2, right);
// The first delivery has one lorry twice.
writeTickets('on-time', 2, [...right, right.at(-1)]);

const accounts = [
  [1000, 'Bank'],
  [1100, 'Receivables'],
  [2000, 'Payables'],
  [4000, 'Flour sales'],
  [5000, 'Grain'],
  [5100, 'Power'],
];
write('month-end/accounts.csv', [['account', 'name'], ...accounts]);
const postings = upTo(120).flatMap((entry) => {
  const [debit, credit] = pick([
    [1100, 4000],
    [1100, 4000],
    [1000, 1100],
    [5000, 2000],
    [5100, 1000],
  ]);
  const head = [entry, `2026-12-${String(Math.ceil(entry / 4)).padStart(2, '0')}`];
  const amount = (pick(upTo(9000)) * 0.35).toFixed(2);
  return [
    [...head, debit, amount],
    [...head, credit, `-${amount}`],
  ];
});
write('month-end/ledger/2026-12.csv', [['entry', 'day', 'account', 'amount'], ...postings]);

write('task-chain/chain.csv', [
  ['First', 'Next'],
  ...['orders', 'stock'].flatMap((subject) => [
    ['extract', `model-${subject}`],
    [`model-${subject}`, `${subject}-report`],
    [`model-${subject}`, 'board-pack'],
  ]),
]);
