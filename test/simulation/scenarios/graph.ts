import assert from 'node:assert/strict';
import { viewRun } from '../../../core/runs/view-run.ts';
import { waitKinds } from '../../../core/workflow/steps/wait.ts';
import { importing, setting, statesOf } from '../../tenant/support/outcomes.ts';

const loading = (dataset, path = 'one/*.csv', rest = {}) =>
  importing(dataset, { from: { connection: 'inbox', path }, mode: 'keep', ...rest });
const diamond = [
  ['a', 'b'],
  ['a', 'c'],
  ['b', 'd'],
  ['c', 'd'],
];
const service = 'https://service.example.com/work';

/** Makes graphs whose end does not depend on timing, and notes in `needs` what their steps rely on. */
class GraphMaker {
  needs = new Set();
  variables = { n: 0 };
  #apps = 0;

  constructor(random) {
    this.random = random;
  }

  #needing(need, step) {
    this.needs.add(need);
    return step;
  }

  /** Each reload has its own app: after an unanswered start, another step's reload would be mistaken for this one. */
  #tasks(appEnding = '') {
    const { random } = this;
    const call = { type: 'call', url: service, method: 'POST', idempotent: true };
    const poll = {
      url: `${service}?key=\${response.body.key}`,
      every: '3s',
      succeeded: 'response.body.isDone',
      failed: false,
    };
    return [
      () => loading(`good${random.below(2)}`),
      () => loading('cut', 'many/*.csv', { preferences: { segmentation: { by: 'files' }, workers: 2 } }),
      () => loading('bad', 'missing.csv'),
      () => this.#needing('base', { type: 'publish', project: 'copy', mode: 'keep', lenses: [{ lens: 'copy' }] }),
      () => {
        const reads = this.needs.has('base') ? ['base'] : [];
        const writes = random.pick([[], ['good0'], ['good0', 'good1']]).map((dataset) => ({ dataset, mode: 'keep' }));
        return {
          type: 'script',
          code: 'export default () => {}',
          reads,
          writes,
          preferences: { params: { from: reads[0] ?? null } },
        };
      },
      () => ({ ...call, ...random.pick([{}, { poll }, { callback: true }]) }),
      () =>
        this.#needing('qlik', {
          type: 'qlik-reload',
          connection: 'qlik',
          app: `${random.pick(['app', 'broken'])}${++this.#apps}${appEnding}`,
        }),
      () => this.#needing('child', { type: 'job', job: 'child' }),
    ];
  }

  #controls() {
    const { random } = this;
    return [
      () => setting('n', 'n + 1'),
      () => ({ type: 'wait', delay: `${random.below(20)}s` }),
      () => ({ type: 'wait', delay: '1h', timeLimit: '5s' }),
      () => ({ type: 'wait', calendar: { cron: '* * * * *' } }),
      () => this.#needing('file', { type: 'wait', file: { connection: 'inbox', path: 'late/*.csv' } }),
      () => this.#needing('records', { type: 'wait', records: { dataset: 'late' } }),
      () => ({ type: 'branch', conditions: ['A', 'B'].map((tag) => ({ tag, when: random.chance(0.6) })) }),
      () => ({ type: 'logic', logic: random.pick(['and', 'or']), onSkip: random.pick(['ignore', 'error', 'skip']) }),
    ];
  }

  #containers(depth) {
    const { random } = this;
    return [
      () => ({ type: 'for-each', items: [1, 2], variable: 'item', steps: this.steps(depth + 1) }),
      () => {
        const round = `round${Object.keys(this.variables).length}`;
        this.variables[round] = 0;
        const steps = { ...this.steps(depth + 1), count: setting(round, `${round} + 1`) };
        return { type: 'while', when: `${round} < 2`, steps };
      },
      () => {
        const next = random.chance(0.8) ? diamond : this.#needing('pairs', { dataset: 'pairs' });
        return {
          type: 'chain',
          next,
          task: random.pick([...this.#tasks('${task}').slice(2), () => setting('n', 'n + 1')])(),
        };
      },
    ];
  }

  steps(depth = 0) {
    const { random } = this;
    const kinds = [
      ...this.#tasks(),
      ...this.#controls(),
      ...(depth < 2 ? this.#containers(depth) : []),
      ...(depth > 0
        ? [() => ({ type: 'break' })]
        : ['approval', 'callback'].map((kind) => () => ({ type: 'wait', [kind]: true }))),
    ];
    const steps = {};
    for (let count = 1 + random.below(depth === 0 ? random.pick([2, 4, 8]) : 2), at = 0; at < count; at++) {
      const after = Object.entries(steps)
        .filter(() => random.chance(1.2 / (at + 1)))
        .map(
          ([name, { type }]) => name + random.pick(type === 'branch' ? ['.A', '.B', '.error'] : ['', '', '', '.error']),
        );
      steps[`s${at}`] = { ...random.pick(kinds)(), after, skip: random.chance(0.07), ignoreError: random.chance(0.15) };
    }
    return steps;
  }
}

async function provide(user, needs) {
  for (const path of ['one/0.csv', 'many/0.csv', 'many/1.csv', 'many/2.csv']) await user.placeFile(path, 'n\n1\n');
  if (needs.has('base')) {
    await user.importByHand('base', 'one/0.csv');
    await user.tenant.projects.put('copy', { base: 'base', steps: [{ type: 'lens', name: 'copy' }] });
  }
  if (needs.has('pairs')) {
    await user.placeFile('pairs.csv', 'First,Next\na,b\n');
    await user.importByHand('pairs', 'pairs.csv');
  }
  if (needs.has('qlik'))
    await user.connect('qlik', { type: 'qlik', url: 'https://a.qlikcloud.com', apiKey: 'qlik-key' });
  // A chain may run one job for every task only if that job takes the task's name.
  if (needs.has('child')) await user.save('child', { variables: { task: '' }, steps: { load: loading('good0') } });
  if (needs.has('records')) await user.save('feed', { steps: { load: loading('late') } });
}

async function approveWhenAsked(user, id, step) {
  await user.until(`${step} was decided`, async () => {
    const { state } = viewRun(await user.record(id)).steps[step];
    if (state === 'waiting') await user.attempt(() => user.tenant.runs.decide(id, step, true));
    return state !== 'waiting' && state !== 'pending';
  });
}

/** A random graph over every type of step. Its outcome must be that of the same graph without faults. */
export async function graph(world, random) {
  const { user, services } = world;
  const maker = new GraphMaker(random);
  const steps = maker.steps();
  const waitsFor = (kind) => Object.keys(steps).filter((name) => steps[name].type === 'wait' && steps[name][kind]);
  for (const name of waitsFor('callback')) steps[`link_${name}`] = setting(`link_${name}`, `callbacks.${name}`);
  await user.open({ slots: 1 + random.below(2) });
  await provide(user, maker.needs);
  await user.save('graph', { variables: maker.variables, steps });

  world.startFaults();
  const id = await user.launch('graph');
  await Promise.all([
    maker.needs.has('file') && user.later(random.below(9000), () => user.putFile('late/0.csv', 'n\n1\n')),
    maker.needs.has('records') && user.later(random.below(9000), () => user.launch('feed')),
    ...waitsFor('approval').map((step) => approveWhenAsked(user, id, step)),
    ...waitsFor('callback').map(async (step) =>
      user.callBack(viewRun(await user.record(id)).variables[`link_${step}`], step.length * 2000),
    ),
  ]);
  const view = viewRun(await user.ended(id));
  const { runs, versions } = await user.drain();
  for (const { version, rowCount } of versions.filter(({ dataset }) => dataset.startsWith('good')))
    assert.equal(rowCount, version, 'a version did not build on the one before');
  for (const [name, step] of Object.entries(steps))
    if (view.steps[name].state === 'success' && !step.skip)
      world.covered.add(step.type === 'wait' ? `wait ${waitKinds.find((kind) => kind in step)}` : step.type);
  // A start that is held up past its lease can reach Qlik after the next attempt has looked for it.
  const isHeldUp = (kind) => /stall|late|clock forward/.test(kind);
  return {
    state: view.state,
    steps: statesOf(view.steps),
    n: view.variables.n,
    versions: versions.map(({ dataset, version, contentHash }) => `${dataset} ${version} ${contentHash}`),
    counted: runs.filter(({ counted }) => counted).length,
    callsStarted: services.started.size,
    ...(!world.faults.struck.some(isHeldUp) && { reloads: services.qlik.reloads.length }),
  };
}
