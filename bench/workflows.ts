import assert from 'node:assert/strict';
import { setTimeout as pause } from 'node:timers/promises';
import pLimit from 'p-limit';
import { startServer } from '../test/support/server.ts';
import { startWorkflows } from './support/cloudflare-workflows.ts';
import { millisecondsOf, runtimeCpuMs } from './support/figures.ts';
import { race } from './support/race.ts';

const peer = 'Cloudflare Workflows';
const increment = (rest) => ({ type: 'expression', assignments: [{ variable: 'n', value: 'n + 1' }], ...rest });
const chainOf = (length) => ({
  variables: { n: 0 },
  preferences: { concurrent: true },
  steps: Object.fromEntries(
    Array.from({ length }, (_, at) => [`s${at}`, increment({ after: at > 0 ? [`s${at - 1}`] : [] })]),
  ),
});

async function sideBySide(rounds, ours, theirs) {
  await race(ours, theirs, 2);
  return race(ours, theirs, rounds);
}

const counting = (tenant, job, to) => async () => assert.equal((await tenant.run(job)).variables.n, to);

async function chain(tenant, workflows) {
  await tenant.put('/jobs/chain', chainOf(100));
  const [ours, theirs] = await sideBySide(21, counting(tenant, 'chain', 100), async () =>
    assert.equal(await workflows.count(100), 100),
  );
  return {
    work: '100-step chain, launch to result',
    ours,
    peer,
    theirs,
    unit: 'ms',
    target: '5x',
    met: ours * 5 <= theirs,
  };
}

async function burst(tenant, workflows) {
  await tenant.put('/jobs/one', chainOf(1));
  const many = (work) => () => pLimit(50).map(Array.from({ length: 200 }), work);
  const [ours, theirs] = await sideBySide(
    3,
    many(counting(tenant, 'one', 1)),
    many(async () => assert.equal(await workflows.count(1), 1)),
  );
  return {
    work: '200 one-step runs, 50 in flight, each awaited',
    ours,
    peer,
    theirs,
    unit: 'ms',
    target: '3x',
    met: ours * 3 <= theirs,
  };
}

async function loops(tenant) {
  for (const to of [10_000, 100_000]) {
    await tenant.put(`/jobs/to${to}`, {
      variables: { n: 0 },
      steps: { loop: { type: 'while', when: `n < ${to}`, steps: { add: increment() } } },
    });
  }
  const [short, long] = await sideBySide(3, counting(tenant, 'to10000', 10_000), counting(tenant, 'to100000', 100_000));
  const waits = [];
  let isOver = false;
  const running = counting(tenant, 'to100000', 100_000)().finally(() => {
    isOver = true;
  });
  while (!isOver) waits.push(await millisecondsOf(() => tenant.get('/usage')));
  await running;
  const slowest = Math.max(...waits);
  return [
    {
      work: 'A loop of 100,000 iterations',
      ours: long,
      peer: 'itself, 10,000',
      theirs: short,
      unit: 'ms',
      target: 'at most 12x',
      met: long <= short * 12,
    },
    {
      work: "The tenant's slowest API answer during it",
      ours: slowest,
      unit: 'ms',
      target: 'under 100 ms',
      met: slowest < 100,
    },
  ];
}

async function openWaits(server, tenant) {
  const cpuInTenSeconds = async () => {
    await tenant.get('/runs?limit=1');
    // Objects are evicted after ten idle seconds, which is work of its own.
    await pause(12_000);
    const before = runtimeCpuMs(server);
    await pause(10_000);
    return runtimeCpuMs(server) - before;
  };
  const theirs = await cpuInTenSeconds();
  await tenant.put('/jobs/waiting', {
    preferences: { concurrent: true },
    steps: { pause: { type: 'wait', delay: '30d' } },
  });
  await pLimit(20).map(Array.from({ length: 10_000 }), async () =>
    assert.equal((await tenant.launch('waiting')).steps.pause.state, 'waiting'),
  );
  const ours = await cpuInTenSeconds();
  return {
    work: 'CPU in 10 s with 10,000 open waits',
    ours,
    peer: 'itself, none',
    theirs,
    unit: 'ms',
    target: 'within 10 ms',
    met: ours <= theirs + 10,
  };
}

export default async function () {
  const [server, workflows] = await Promise.all([startServer(), startWorkflows()]);
  try {
    const tenant = await server.tenant();
    const rows = [await chain(tenant, workflows), await burst(tenant, workflows)];
    return [...rows, ...(await loops(tenant)), await openWaits(server, tenant)];
  } finally {
    await Promise.all([server.stop(), workflows.stop()]);
  }
}
