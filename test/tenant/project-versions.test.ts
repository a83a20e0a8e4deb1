import { expect, test } from 'vitest';
import { upgradeRecords } from '../../durable-objects/tenant/upgrades.ts';
import { failing, importing, succeeding } from './support/outcomes.ts';
import { withTenant } from './support/simulated-tenant.ts';

const publish = (rest = {}) => ({ type: 'publish', project: 'report', lenses: [{ lens: 'all' }], ...rest });
const saveReport = (sim, description, base = 'orders') =>
  sim.projects.put('report', { description, base, steps: [{ type: 'lens', name: 'all' }] }).version;

/**
 * Sets up a project, and returns a list that collects the description of the project version that each publish runs.
 */
async function setUpProject(sim, fails = () => false) {
  sim.save('load', { steps: { orders: importing('orders'), returns: importing('returns') } });
  await sim.run('load');
  saveReport(sim, 'first');
  const ran = [];
  sim.handleTask = (claim) => {
    if (claim.work.kind === 'publish') ran.push(claim.work.project.definition.description);
    return fails() ? failing() : succeeding(claim);
  };
  return ran;
}

test('a job that names no project version follows the latest, with its inputs, and one that names one keeps it', () =>
  withTenant({}, async (sim) => {
    const ran = await setUpProject(sim);
    sim.save('follows', { steps: { publish: publish() } });
    sim.save('keeps', { steps: { publish: publish({ projectVersion: 1 }) } });
    saveReport(sim, 'second', 'returns');
    for (const job of ['follows', 'keeps']) await sim.run(job);
    expect(ran).toEqual(['second', 'first']);
    expect(sim.datasets.lineage('returns').downstream).toMatchObject([{ job: 'follows' }]);
    expect(['follows', 'keeps'].map((job) => sim.jobs.status(job).pins.projects)).toEqual([{}, { report: 1 }]);
  }));

test('a save of the project changes neither a started run nor a retry by the original definition', () =>
  withTenant({}, async (sim) => {
    const ran = await setUpProject(sim, () => true);
    sim.save('job', { steps: { pause: { type: 'wait', delay: '1h' }, publish: publish({ after: ['pause'] }) } });
    const { id } = await sim.run('job');
    saveReport(sim, 'second');
    await sim.advance('2h');
    for (const definition of ['original', 'current']) await sim.retry(id, definition);
    expect(ran).toEqual(['first', 'first', 'second']);
  }));

test('the implied pins of data format 1 are written out, in live, earlier and draft jobs and in waiting tasks', () =>
  withTenant({}, async (sim) => {
    const ran = await setUpProject(sim);
    const { sql } = sim.database;
    const job = (rest) => ({
      steps: {
        each: { type: 'for-each', items: [1], variable: 'item', steps: { publish: publish(rest) } },
        other: publish({ projectVersion: 'latest', lenses: [{ lens: 'all', dataset: 'other' }], skip: true }),
      },
    });
    // Written as format 1 has it, under ids that no cache has seen.
    sim.save('job', job());
    for (const version of [1, 2]) {
      const pins = { projects: [['report', saveReport(sim, `pinned ${version}`)]], datasets: [] };
      const row = [`z${version}-${crypto.randomUUID()}`, version, JSON.stringify(job()), JSON.stringify(pins)];
      sql.exec("insert into job_versions values (?, 'job', ?, ?, ?, 0)", ...row);
    }
    sim.jobDrafts.put('job', { definition: job() });
    sim.jobDrafts.put('new', { definition: job() });
    const waiting = sim.launch('job');
    const [{ id: live }] = sql.exec("select id from job_versions where id like 'z2-%'").toArray();
    sql.exec(
      "update jobs set progress = json_set(progress, '$.versionId', ?, '$.version', 2) where name = 'job'",
      live,
    );
    sql.exec("update runs set record = json_set(record, '$.jobVersionId', ?) where id = ?", live, waiting);
    sql.exec("update tasks set state = 'held', record = json_remove(record, '$.versions') where run_id = ?", waiting);
    sql.exec("delete from facts where key = 'upgrades'");
    sql.exec("delete from uses where user_name = 'job'");
    expect(saveReport(sim, 'newest')).toBe(4);
    sim.restart();

    sim.kernel.transact(upgradeRecords);
    expect(sim.jobs.get('job')).toEqual(job({ projectVersion: 3 }));
    expect(sim.deployments.version('job', 1).definition).toEqual(job({ projectVersion: 2 }));
    expect(sim.jobDrafts.get('job').definition).toEqual(job({ projectVersion: 3 }));
    expect(sim.jobDrafts.get('new').definition).toEqual(job({ projectVersion: 4 }));
    sim.tenant.change({});
    await sim.advance('1m');
    await sim.run('job');
    expect(ran).toEqual(['pinned 2', 'pinned 2']);

    sim.save('job', job());
    sim.kernel.transact(upgradeRecords);
    expect(sim.jobs.get('job')).toEqual(job());
  }));

test('an edit that gives a name to another column is refused, unless it restores a version that somebody saved', () =>
  withTenant({}, async (sim) => {
    await setUpProject(sim);
    const compute = (column, expression) => ({ type: 'compute', column, expression });
    const save = (column, description) =>
      sim.projects.put('rates', {
        description,
        base: 'orders',
        variables: { rate: 1.5 },
        steps: [compute(column, '2'), compute('cost', 'rate * 2')],
      }).version;
    save('rate', 'Größe "A"');
    save('other');
    sim.database.sql.exec("update project_versions set record = json_set(record, '$.savedBy', 'ada')");
    expect(() => save('rate', 'new')).toThrow('in place of the variable');
    expect(save('rate', 'Größe "A"')).toBe(3);
  }));
