import assert from 'node:assert/strict';
import { dayMs } from '../../../core/calendar/day.ts';
import { processModes, writeStrategies } from '../../../core/model/load-rules.ts';
import { defaultPreferences } from '../../../core/workflow/preferences.ts';
import { days, WriteModel } from '../../support/write-model.ts';

// Work between checkpoints is in proportion to `cpuLimit` over its default. This makes the least a few rows.
defaultPreferences.cpuLimit = '1d';

const from = { connection: 'inbox', path: 'in/*.csv' };
const parse = { columnTypes: { day: 'date', shop: 'integer', sku: 'text', amount: 'integer' } };
const times = (count, make) => Array.from({ length: count }, make);

/** Adds or replaces files and may remove one, and gives all of them in the order in which they are read. */
async function changeFiles(user, random, files) {
  const row = () => [random.pick(days), 1 + random.below(3), random.pick(['a', 'b']), random.below(1000)];
  for (const id of times(1 + random.below(2), () => `in/${random.below(4)}.csv`)) {
    files.set(id, times(1 + random.below(5), row));
    await user.placeFile(id, `day,shop,sku,amount\n${files.get(id).join('\n')}\n`);
  }
  if (files.size > 2 && random.chance(0.3)) {
    const [id] = files.keys();
    files.delete(id);
    await user.removeFile(id);
  }
  return [...files.keys()].sort().map((id) => ({ id, rows: files.get(id) }));
}

function randomRules(random) {
  const mode = random.pick(processModes);
  const [first, last] = times(2, () => random.pick(days)).sort();
  const dateRange = mode === 'replace-date-range' || random.chance(0.3) ? { from: first, to: last } : undefined;
  const write = random.pick(writeStrategies);
  return { dateRange, rules: { mode, write, identifiers: ['shop', 'sku'], dateColumn: 'day', allowEmpty: true } };
}

/** With no retries a fault fails the run, which must then have changed nothing, and the user retries it. */
async function runToSuccess(world, random, step, dateRange, cutBy) {
  const { user, covered } = world;
  const segmentation = random.chance(0.3) ? cutBy : undefined;
  const cpuLimit = random.chance(0.4) ? '10ms' : undefined;
  const preferences = { retries: random.pick([0, 20]), segmentation, workers: 2, cpuLimit, logLevel: 'debug' };
  await user.save('write', { preferences, steps: { step } });
  const before = await user.latestRows('out');
  let run = await user.ended(await user.launch('write', { dateRange }));
  while (run.state !== 'success') {
    assert.match(run.cause.message, /unexpected fault|stopped answering|R2 failed|no answer came/);
    if (run.state === 'error') assert.deepEqual(await user.latestRows('out'), before, 'a failed run changed rows');
    run = await user.ended(await user.retry(run.id));
  }
  covered.add(`${step.type} ${step.mode} ${step.write}`);
  const log = await user.logOf(run.id);
  if (log.includes('Cut into')) covered.add(`${step.type} in segments`);
  if (/read so far|Saved a checkpoint/.test(log)) covered.add(`${step.type} from a checkpoint`);
}

/** Days later, and again under faults: it must remove only what no version refers to. */
async function cleanUp(world, versions) {
  const { user, timeline, tenantDatabase } = world;
  const rowsOfAll = () => Promise.all(versions.map((version) => user.rowsOf(version)));
  const before = await rowsOfAll();
  world.startFaults();
  timeline.jump(5 * dayMs);
  const isOver = `select 1 from timers where kind = 'clean-up' and due_at <= ? union all select 1 from tasks`;
  await user.until('clean-up ended', () => tenantDatabase.run(isOver, [timeline.now]).length === 0);
  assert.deepEqual(await rowsOfAll(), before, 'clean-up changed a version');
}

async function inRounds(world, random, round) {
  const { user } = world;
  const files = new Map();
  await user.open({ slots: 2 });
  world.startFaults();
  const outcomes = [];
  for (let rounds = 2 + random.below(2), at = 0; at < rounds; at++)
    outcomes.push(await round(await changeFiles(user, random, files), randomRules(random), at));
  const { versions } = await user.comeToRest();
  if (random.chance(0.3)) await cleanUp(world, versions);
  return outcomes;
}

/** Imports in any mode and strategy must give the rows of a naive model. */
export async function imports(world, random) {
  const { user } = world;
  const model = new WriteModel();
  await inRounds(world, random, async (files, { rules, dateRange }) => {
    await runToSuccess(world, random, { type: 'import', dataset: 'out', from, parse, ...rules }, dateRange, {
      by: 'files',
    });
    model.load(files, { ...rules, dateRange }, false);
    const expected = model.rows.map(({ cells }) => cells);
    assert.deepEqual(await user.latestRows('out'), expected, 'the rows differ from the model');
  });
}

/** Publishes in any mode and strategy, and their exports, must give what they give without faults. */
export async function publishes(world, random) {
  const { user } = world;
  const steps = [
    random.pick([
      { type: 'filter', keep: 'amount > 200' },
      { type: 'group', by: ['day', 'shop', 'sku'], aggregates: { amount: 'sum(amount)' } },
    ]),
    { type: 'lens', name: 'out' },
  ];
  const load = { type: 'import', dataset: 'base', from, parse, dateColumn: 'day' };
  return {
    rounds: await inRounds(world, random, async (_, { rules, dateRange }, round) => {
      if (round === 0) await user.save('feed', { steps: { load } });
      assert.equal((await user.ended(await user.launch('feed'))).state, 'success');
      if (round === 0) await user.insist(() => user.tenant.projects.put('project', { base: 'base', steps }));
      const lenses = [{ lens: 'out', export: { connection: 'exports', path: `${round}.csv` } }];
      const step = { type: 'publish', project: 'project', lenses, ...rules };
      await runToSuccess(world, random, step, dateRange, { by: 'rows', bucketSize: 4 });
      return [await user.latestRows('out'), new TextDecoder().decode(user.stored(`exports/${round}.csv`))];
    }),
  };
}
