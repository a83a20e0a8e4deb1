import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { fromArrow, fromCSV, op } from 'arquero';
import { against, median, succeed, timed, withPeers } from './prep-bench.ts';

const rounds = 3;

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
 * Each case is a step, the same in Arquero and in SQL, and a numeric column whose sum all three must agree on. The first
 * of `files` is the base.
 *
 * Every side goes from a stored table to a stored table: Arquero from an Arrow file to an Arrow file, DuckDB within its
 * database file. Each of our rounds publishes to a new dataset, which has no cache. STEPS=sort,join picks cases.
 */
export const raceSteps = (
  cases: Record<string, unknown[]>,
  files: Record<string, Buffer>,
  baseSql: (path: string) => string,
) =>
  withPeers(async ({ server, duckDb, save }) => {
    const tenant = await server.tenant();
    const base = Object.keys(files)[0]!;
    for (const [name, bytes] of Object.entries(files)) await tenant.upload(name, bytes);
    const stored = {};
    for (const [name, bytes] of Object.entries(files)) {
      const path = save(`${name}.arrow`, fromCSV(bytes.toString(), { parse: { code: String } }).toArrowIPC());
      stored[name] = () => fromArrow(readFileSync(path));
      const csv = save(`${name}.csv`, bytes);
      await duckDb.run(`CREATE TABLE ${name} AS FROM ${name === base ? baseSql(csv) : `'${csv}'`}`);
    }

    const results = [];
    for (const [name, [step, arquero, sql, column]] of Object.entries(cases)) {
      if (process.env.STEPS?.split(',').includes(step.type) === false) continue;
      await tenant.put('/projects/step', { base, steps: [step, { type: 'lens', name: 'out' }] });
      const times = [[], [], []];
      let [dataset, theirs] = [];
      for (let round = 0; round < rounds; round++) {
        dataset = `result ${results.length} ${round}`;
        const publish = { type: 'publish', project: 'step', lenses: [{ lens: 'out', dataset }] };
        await tenant.put('/jobs/step', { steps: { publish } });
        const sides = [
          () => succeed(tenant, 'step'),
          () => {
            theirs = arquero(stored[base](), stored.customers);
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
