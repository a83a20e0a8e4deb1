/** Each takes one safeguard out of the simulation's bundle. The checks of its scenario must then fail. */
export const mutations = {
  'the fence': {
    scenario: 'stream',
    file: 'durable-objects/tenant/tasks/lease.ts',
    from: ' && task.record.attempt === attempt',
    to: '',
  },
  'the cause key': {
    scenario: 'triggers',
    file: 'durable-objects/tenant/runs/request.ts',
    from: 'if (earlier) return { id: earlier.runId };',
    to: '',
  },
  // A run is then sent to history once, and forgotten whether or not that worked.
  'the outbox': {
    scenario: 'graph',
    file: 'durable-objects/tenant.ts',
    from: 'await this.#ports.archive(tenantId, entries);',
    to: 'await this.#ports.archive(tenantId, entries).catch(() => {});',
  },
};
