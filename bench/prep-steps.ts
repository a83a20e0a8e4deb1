import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { desc, fromArrow, fromCSV, op, rolling } from 'arquero';
import { customersCsv, duckDbOrders, ordersCsv } from './support/orders.ts';
import { against, median, succeed, timed, withPeers } from './support/prep-bench.ts';

const rounds = 3;
const toCustomers = { dataset: 'customers', on: { customer_id: 'id' } };
const withCustomers = (kind: string) =>
  `SELECT orders.*, segment, town FROM orders ${kind} JOIN customers ON customer_id = customers.id`;
const byCustomer = 'PARTITION BY customer_id ORDER BY id';

/** A step, the same in Arquero and in SQL, and a numeric column whose sum all three must agree on. */
const cases = {
  filter: [
    { type: 'filter', keep: "status = 'shipped' and price > 100" },
    (orders) => orders.filter('d.status === "shipped" && d.price > 100'),
    "FROM orders WHERE status = 'shipped' AND price > 100",
    'id',
  ],
  compute: [
    { type: 'compute', column: 'amount', expression: 'quantity * price' },
    (orders) => orders.derive({ amount: 'd.quantity * d.price' }),
    'SELECT *, quantity * price AS amount FROM orders',
    'amount',
  ],
  lookup: [
    { type: 'lookup', ...toCustomers },
    (orders, customers) => orders.lookup(customers(), ['customer_id', 'id'], 'segment', 'town'),
    withCustomers('LEFT'),
    'id',
  ],
  join: [
    { type: 'join', ...toCustomers },
    (orders, customers) => orders.join(customers().rename({ id: 'customer_id' }), 'customer_id'),
    withCustomers('INNER'),
    'id',
  ],
  append: [
    { type: 'append', dataset: 'orders' },
    (orders) => orders.concat(orders),
    'FROM orders UNION ALL FROM orders',
    'id',
  ],
  'group, 2,000 groups': [
    { type: 'group', by: ['product'], aggregates: { total: 'sum(price)', n: 'count()', most: 'max(quantity)' } },
    (orders) => orders.groupby('product').rollup({ total: op.sum('price'), n: op.count(), most: op.max('quantity') }),
    'SELECT product, sum(price) AS total, count(*) AS n, max(quantity) AS most FROM orders GROUP BY product',
    'total',
  ],
  'group, 200,000 groups': [
    { type: 'group', by: ['customer_id', 'status'], aggregates: { total: 'sum(price)', n: 'count()' } },
    (orders) => orders.groupby('customer_id', 'status').rollup({ total: op.sum('price'), n: op.count() }),
    'SELECT customer_id, status, sum(price) AS total, count(*) AS n FROM orders GROUP BY ALL',
    'total',
  ],
  'group, medians': [
    { type: 'group', by: ['product'], aggregates: { middle: 'median(price)' } },
    (orders) => orders.groupby('product').rollup({ middle: op.median('price') }),
    'SELECT product, median(price::DOUBLE) AS middle FROM orders GROUP BY product',
    'middle',
  ],
  deduplicate: [
    { type: 'deduplicate', by: ['customer_id', 'status'] },
    (orders) => orders.dedupe('customer_id', 'status'),
    'SELECT DISTINCT ON (customer_id, status) * FROM orders ORDER BY id',
    'id',
  ],
  sort: [
    { type: 'sort', by: ['product', { column: 'price', descending: true }] },
    (orders) => orders.orderby('product', desc('price')),
    'FROM orders ORDER BY product, price DESC',
    'id',
  ],
  window: [
    { type: 'window', by: ['customer_id'], order: ['id'], columns: { nth: 'row_number()', spent: 'sum(price)' } },
    (orders) =>
      orders
        .groupby('customer_id')
        .orderby('id')
        .derive({ nth: op.row_number(), spent: rolling(op.sum('price')) })
        .ungroup()
        .unorder(),
    `SELECT *, row_number() OVER (${byCustomer}) AS nth, sum(price) OVER (${byCustomer}) AS spent FROM orders`,
    'spent',
  ],
};

async function totalsOf(tenant, dataset: string, column: string) {
  const totals = { type: 'group', aggregates: { rows: 'count()', sum: `sum(${column})` } };
  await tenant.put('/projects/totals', { base: dataset, steps: [totals, { type: 'lens', name: 'totals' }] });
  await tenant.put('/jobs/totals', {
    steps: { publish: { type: 'publish', project: 'totals', lenses: [{ lens: 'totals' }] } },
  });
  await succeed(tenant, 'totals');
  return (await tenant.rows('totals'))[0];
}

/**
 * Every side goes from a stored table to a stored table: Arquero from an Arrow file to an Arrow file, DuckDB within its
 * database file. Each of our rounds publishes to a new dataset, which has no cache. STEPS=sort,join picks cases.
 */
export default () =>
  withPeers(async ({ server, duckDb, save }) => {
    const tenant = await server.tenant();
    const files = { orders: ordersCsv(1_000_000), customers: customersCsv() };
    for (const [name, bytes] of Object.entries(files)) await tenant.upload(name, bytes);
    const stored = {};
    for (const [name, bytes] of Object.entries(files)) {
      const path = save(`${name}.arrow`, fromCSV(bytes.toString()).toArrowIPC());
      stored[name] = () => fromArrow(readFileSync(path));
    }
    await duckDb.run(`CREATE TABLE orders AS FROM ${duckDbOrders(save('orders.csv', files.orders))};
      CREATE TABLE customers AS FROM '${save('customers.csv', files.customers)}'`);

    const results = [];
    for (const [name, [step, arquero, sql, column]] of Object.entries(cases)) {
      if (process.env.STEPS?.split(',').includes(step.type) === false) continue;
      await tenant.put('/projects/step', { base: 'orders', steps: [step, { type: 'lens', name: 'out' }] });
      const times = [[], [], []];
      let [dataset, theirs] = [];
      for (let round = 0; round < rounds; round++) {
        dataset = `result ${results.length} ${round}`;
        const publish = { type: 'publish', project: 'step', lenses: [{ lens: 'out', dataset }] };
        await tenant.put('/jobs/step', { steps: { publish } });
        const sides = [
          () => succeed(tenant, 'step'),
          () => {
            theirs = arquero(stored.orders(), stored.customers);
            save('result.arrow', theirs.toArrowIPC());
          },
          () => duckDb.run(`CREATE OR REPLACE TABLE result AS ${sql}`),
        ];
        for (const [side, work] of sides.entries()) times[side].push((await timed(work))[0]);
      }
      const [expected] = await duckDb.rows(`SELECT count(*)::INTEGER, sum(${column})::DOUBLE FROM result`);
      const totals = Object.values(theirs.rollup({ rows: op.count(), sum: op.sum(column) }).object());
      for (const [rows, sum] of [await totalsOf(tenant, dataset, column), totals]) {
        assert.ok(
          rows === expected[0] && Math.abs(sum / expected[1] - 1) < 1e-9,
          `${name}: ${[rows, sum]} is not ${expected}`,
        );
      }
      const [ours, withArquero, withDuckDb] = times.map(median);
      const work = `A million rows: ${name}`;
      results.push(
        against(work, ours, 'Arquero', withArquero, 2),
        against(work, ours, 'DuckDB, one thread', withDuckDb),
      );
    }
    return results;
  });
