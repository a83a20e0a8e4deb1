import { afterAll, describe, expect, test } from 'vitest';
import { batchFromRows } from '../../../core/columns/build.ts';
import { batchToRows } from '../../../core/columns/cell.ts';
import { openDuckDb } from '../../support/duckdb.ts';
import { memoryStore } from '../../support/memory-storage.ts';
import { runSteps, tableOf } from '../../support/recipes.ts';
import { createTable, fieldsOf, randomRecipe, randomRows, seeded } from './random-recipes.ts';

const duckDb = await openDuckDb();
afterAll(() => duckDb.close());

const seedCount = Number(process.env.RECIPE_SEEDS ?? 60);
const plain = (fields) => fields.map(({ name, type, scale }) => (scale ? { name, type, scale } : { name, type }));

function expectRows(actual, fields, theirs, context) {
  expect(actual.schema, context).toEqual(plain(fields));
  const expected = batchToRows(batchFromRows(actual.schema, theirs));
  for (const [at, row] of expected.entries()) {
    for (const [column, { isRough }] of fields.entries()) {
      const ours = actual.rows[at]?.[column];
      const isClose = Math.abs(ours - row[column]) <= 1e-9 * Math.max(1, Math.abs(ours));
      if (isRough && ours !== null && row[column] !== null && isClose) row[column] = ours;
    }
  }
  if (JSON.stringify(actual.rows) !== JSON.stringify(expected)) expect(actual.rows, context).toEqual(expected);
}

const countsOf = ({ reports }) =>
  reports.map(({ counts }) =>
    Object.entries(counts)
      .filter(([, count]) => count)
      .sort(),
  );

describe('random recipes give the rows of DuckDB, in its order', () => {
  test.each(Array.from({ length: seedCount }, (_, seed) => seed))('seed %i', async (seed) => {
    const random = seeded(seed);
    const scale = seed % 10 === 9 ? 8 : 1;
    const sizes = {
      base: scale * random.pick([0, 1, 30, 120, 120, 120]),
      more: random.below(20),
      other: random.below(60),
      few: 3,
    };
    const tables = {};
    for (const [name, size] of Object.entries(sizes)) {
      const fields = fieldsOf(name === 'base' || name === 'more' ? 'c' : 'r');
      const rows = randomRows(random, size, 150 * scale ** 5);
      tables[name] = tableOf(plain(fields), rows, scale * random.pick([7, 40]));
      await duckDb.run(createTable(name, fields, rows));
    }
    const { steps, fields, sql } = randomRecipe(random, 1 + random.below(4));
    const theirs = await duckDb.rows(sql);
    const cache = { store: memoryStore(), prefix: 'cache/' };
    const { schema, rows, parts } = tables.base;
    const older = tableOf(
      schema,
      [...randomRows(random, parts[0]?.rowCount ?? 0), ...rows.slice(parts[0]?.rowCount, -9)],
      parts[0]?.rowCount,
    );

    const inMemory = await runSteps(steps, tables);
    expectRows(inMemory, fields, theirs, JSON.stringify(steps));
    const ways = {
      spilling: () => runSteps(steps, tables, { memoryBytes: scale ** 2 * random.pick([600, 2500]) }),
      pausing: () =>
        runSteps(steps, tables, {
          memoryBytes: scale ** 2 * random.pick([3000, 10_000, 1e6]),
          workBytes: random.pick([1, 600_000]),
        }),
      'cold cache': () => runSteps(steps, tables, { cache }),
      'warm cache': () => runSteps(steps, tables, { cache }),
      'stale cache': async () => {
        await runSteps(steps, { ...tables, base: older }, { cache });
        return runSteps(steps, tables, { cache, workBytes: 1 });
      },
    };
    for (const [way, run] of Object.entries(ways)) {
      const actual = await run();
      expectRows(actual, fields, theirs, `${way}: ${JSON.stringify(steps)}`);
      expect(countsOf(actual), way).toEqual(countsOf(inMemory));
    }
  });
});
