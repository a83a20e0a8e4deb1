import { expect, inject, test } from 'vitest';
import { Fault } from '../../core/fault.ts';
import { seededRandom } from '../support/seeded-random.ts';
import { FaultyWorld } from './support/faulty-world.ts';
import { importing, statesOf } from './support/outcomes.ts';
import { outcomeByDataset, randomSteps } from './support/random-graph.ts';
import { withTenant } from './support/simulated-tenant.ts';

const seeds = (count) => Array.from({ length: count * inject('simulationScale') }, (_, seed) => seed);
const minute = 60_000;
/** Long enough for the clean-up that follows any work by a day. */
const threeDays = 3 * 24 * 60 * minute;

const repeated = (keys) => keys.filter((key, at) => keys.indexOf(key) !== at);

function expectNothingLeft(sim) {
  for (const table of ['tasks', 'turns', 'runs', 'outbox', 'logs', 'timers', 'standbys'])
    expect(sim.rowsIn(table), table).toEqual([]);
}

function expectOneCommitPerStep(sim) {
  const versions = sim.rowsIn('versions').map(({ record }) => JSON.parse(record));
  expect(repeated(versions.map(({ runId, origin }) => `${runId} ${origin.step}`))).toEqual([]);
  return versions;
}

function endOfRandomGraph(seed, isFaulty) {
  return withTenant({ slots: 2 }, (sim) => {
    sim.save('child', { steps: { load: importing('long0') } });
    sim.save('graph', { variables: { n: 0 }, steps: randomSteps(seededRandom(`graph ${seed}`)) });
    const world = Object.assign(new FaultyWorld(sim, seededRandom(`faults ${seed}`), outcomeByDataset), { isFaulty });
    const id = sim.launch('graph');
    expect(world.runUntil(sim.now + threeDays), 'something is still due').toBe(false);
    expectNothingLeft(sim);
    const { state, steps, variables } = sim.view(id);
    return {
      state,
      steps: statesOf(steps),
      variables,
      versions: expectOneCommitPerStep(sim).length,
      counted: sim.tenant.usage().monthly.used,
    };
  });
}

test.each(seeds(60))('a random graph ends, and ends the same under faults (seed %i)', async (seed) => {
  expect(await endOfRandomGraph(seed, true)).toEqual(await endOfRandomGraph(seed, false));
});

function defineWorkspace(sim, random) {
  sim.events.put('arrived', { connection: 'inbox', path: '*.csv' });
  sim.projects.put('report', { base: 'orders', steps: [{ type: 'lens', name: 'report' }] });
  const jobs = {
    child: { steps: { load: importing('long1') } },
    ticking: {
      triggers: [{ cron: '* * * * *' }, { cron: '0 0/2 * * * ?' }],
      catchUp: 'all',
      overlap: 'queue',
      steps: { load: importing('orders') },
    },
    skipping: {
      triggers: [{ every: '40s' }],
      overlap: random.pick(['skip', 'cancel-older']),
      variables: { n: 0 },
      steps: randomSteps(random),
    },
    arriving: { triggers: [{ event: 'arrived' }], steps: { load: importing('orders') } },
    publishing: {
      triggers: [{ dataset: 'orders' }],
      steps: { publish: { type: 'publish', project: 'report', lenses: [{ lens: 'report' }] } },
    },
    warm: {
      triggers: [{ every: '30s' }],
      overlap: 'queue',
      preferences: { executionMode: 'always-up' },
      steps: { a: importing('long0'), b: importing('cut0'), c: importing('good2') },
    },
    following: {
      triggers: [{ job: 'ticking' }, { job: 'arriving', step: 'load' }],
      triggerMode: random.pick(['any', 'all']),
      steps: { load: importing('good0') },
    },
    launched: { preferences: { concurrent: true }, steps: { load: importing(random.pick(['good1', 'bad'])) } },
  };
  for (const [name, job] of Object.entries(jobs)) sim.save(name, job);
  return jobs;
}

/** People and outside systems, who repeat themselves. */
function actAtRandom(sim, random, jobs, seen) {
  const someRun = () => random.pick(sim.runsOf().filter(({ job }) => job !== 'publishing'))?.id;
  const acts = [
    () => {
      const idempotencyKey = `key${random.below(8)}`;
      seen.launches.push([idempotencyKey, sim.launch('launched', {}, { idempotencyKey })]);
    },
    () => {
      const path = `${random.below(8)}.csv`;
      sim.events.fileArrived({ path, etag: 'same' });
      seen.files.add(path);
    },
    () => sim.runs.cancel(someRun() ?? ''),
    () => {
      const id = someRun();
      if (id) sim.runs.retry(sim.runs.find(id) ?? sim.history.get(id).run, 'current', { trigger: 'api' });
    },
    () => {
      for (const name of ['ticking', 'warm'])
        sim.save(name, { ...jobs[name], description: `edit ${random.below(100)}` });
    },
    () => sim.launch(random.pick(['skipping', 'launched']), { kind: 'test' }),
    () => sim.restart(`${random.below(200)}s`),
  ];
  try {
    random.pick([...acts, acts[0], acts[1]])();
  } catch (error) {
    if (!(error instanceof Fault && error.details.status === 409)) throw error;
  }
}

function expectWithinLimits(sim, slots) {
  const out = sim.database.sql
    .exec("select run_id, heavy, lane, standby, writes from tasks where state in ('offered', 'leased')")
    .toArray();
  const running = sim.database.sql
    .exec("select job from runs where stage = 'running' and job <> 'launched' and job not like 'test:%'")
    .toArray();
  const faults = [
    ...repeated(out.map(({ lane }) => `lane ${lane}`)),
    ...repeated(out.flatMap(({ writes }) => JSON.parse(writes))),
    ...repeated(running.map(({ job }) => job)),
    ...(new Set(out.filter(({ heavy, run_id, standby }) => heavy && run_id && !standby).map(({ run_id }) => run_id))
      .size > slots
      ? ['slots']
      : []),
  ];
  if (faults.length > 0) throw new Error(`Used twice at once: ${faults}`);
}

test.each(seeds(12))('a busy workspace keeps its promises under faults, and comes to rest (seed %i)', (seed) => {
  const random = seededRandom(`workspace ${seed}`);
  const [slots, daily] = [1 + random.below(3), random.pick([12, 25, 1000])];
  // Midnight falls in the middle.
  return withTenant({ start: '2027-01-04T23:55:30Z', slots, guardrails: { daily } }, (sim) => {
    const jobs = defineWorkspace(sim, random);
    const world = new FaultyWorld(sim, random, outcomeByDataset);
    const seen = { launches: [], files: new Set() };
    const check = () => expectWithinLimits(sim, slots);
    const start = sim.now;
    for (let act = 0; act < 30; act++)
      world.after(random.below(9 * minute), () => actAtRandom(sim, random, jobs, seen));
    world.runUntil(start + 10 * minute, check);

    world.isFaulty = false;
    world.runUntil(sim.now, check);
    const end = sim.now;
    sim.save('warm', { ...jobs.warm, triggers: [], preferences: {} });
    for (const job of ['ticking', 'skipping']) sim.jobs.setActivity(job, undefined, {});
    expect(world.runUntil(end + threeDays, check), 'something is still due').toBe(false);
    expectNothingLeft(sim);
    const versions = expectOneCommitPerStep(sim);
    const runs = sim.runsOf();
    const of = (job, trigger) => runs.filter((run) => run.job === job && run.trigger === trigger && !run.test);
    expect(runs.filter(({ finishedAt }) => !finishedAt)).toEqual([]);
    const tests = runs.filter(({ kind }) => kind === 'test');
    expect(tests.filter(({ id, counted }) => counted || versions.some(({ runId }) => runId === id))).toEqual([]);

    const minutes = Array.from({ length: Math.floor((end - start + 30_000) / minute) }, (_, at) =>
      new Date(start + 30_000 + at * minute).toISOString(),
    );
    expect(of('ticking', 'schedule').map(({ scheduledFor }) => scheduledFor)).toEqual(minutes);
    expect(repeated(of('skipping', 'schedule').map(({ scheduledFor }) => scheduledFor))).toEqual([]);
    expect(runs.filter((run) => run.queuedAt < run.scheduledFor)).toEqual([]);
    expect(
      of('arriving', 'event')
        .flatMap(({ files }) => files)
        .sort(),
    ).toEqual([...seen.files].sort());
    expect(new Set(seen.launches.map(String)).size).toBe(new Map(seen.launches).size);
    expect(of('launched', 'api')).toHaveLength(new Map(seen.launches).size);

    const countedOn = (day) => runs.filter(({ counted, startedAt }) => counted && startedAt.startsWith(day)).length;
    expect(Math.max(countedOn('2027-01-04'), countedOn('2027-01-05'))).toBeLessThanOrEqual(daily);
    expect(sim.tenant.usage()).toMatchObject({
      daily: { used: countedOn('2027-01-05') },
      weekly: { used: countedOn('2027') },
    });

    const latest = (dataset) =>
      versions.filter((version) => version.dataset === dataset).sort((a, b) => b.version - a.version)[0];
    if (of('publishing', 'dataset').at(-1)?.state !== 'over-limit')
      expect(latest('report')?.contentHash).toBe(latest('orders')?.contentHash);
  });
});
