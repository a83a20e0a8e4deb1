import { expect, test } from 'vitest';
import { importing, succeeding } from './support/outcomes.ts';
import { withTenant } from './support/simulated-tenant.ts';

const holding = () => undefined;
const writing = (...writes) => ({
  preferences: { concurrent: true },
  steps: { write: { type: 'script', code: 'export default () => {}', writes } },
});

const rowsReadToPassTurn = (backlog) =>
  withTenant({}, async (sim) => {
    const storage = sim.database;
    const cursors = [];
    const exec = (...query) => cursors[cursors.push(storage.sql.exec(...query)) - 1];
    sim.database = { sql: { exec }, transactionSync: (act) => storage.transactionSync(act) };
    sim.restart();
    sim.save('job', { preferences: { concurrent: true }, steps: { load: importing('a') } });
    sim.perform = holding;
    for (let count = 0; count < backlog; count++) sim.launch('job');
    await sim.pass();
    cursors.length = 0;
    sim.report(sim.inHand[0]);
    expect(sim.messages).toHaveLength(1);
    return cursors.reduce((sum, { rowsRead }) => sum + rowsRead, 0);
  });

test("handing on a dataset's turn costs the same however many writers wait", async () => {
  expect(await rowsReadToPassTurn(300)).toBe(await rowsReadToPassTurn(5));
});

test('a writer that is called and cannot start, or is cancelled, holds up nobody behind it', () =>
  withTenant({}, async (sim) => {
    for (const name of ['a', 'b', 'ab']) sim.save(name, writing(...name));
    sim.perform = holding;
    const [a, b, both, cancelled, last] = ['a', 'b', 'ab', 'a', 'a'].map((job) => sim.launch(job));
    const out = async () => {
      await sim.pass();
      return sim.inHand.map(({ run }) => run.id);
    };
    expect(await out()).toEqual([a, b]);
    sim.report(sim.inHand[0]);
    sim.runs.cancel(cancelled);
    expect(await out()).toEqual([b, last]);
    sim.perform = succeeding;
    for (const claim of sim.inHand) sim.report(claim);
    await sim.pass();
    expect(sim.view(both).state).toBe('success');
  }));
