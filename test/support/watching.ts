import { until } from './api-client.ts';

/** Makes an Event and a job on it. Gives a function that waits for `count` runs and tells each one's files. */
export async function jobOnEvent(t, event) {
  await t.put('/events/arrived', event);
  await t.put('/jobs/note', {
    triggers: [{ event: 'arrived' }],
    steps: { note: { type: 'expression', assignments: [{ variable: 'files', value: 'event.paths' }] } },
  });
  return async (count) => (await t.runsOf('note', count)).map((run) => run.variables.files);
}

/** Starts a run of one Wait step. `says(pattern)` waits until the step gives that reason for waiting. */
export async function startWait(t, wait, variables) {
  await t.put('/jobs/wait', { variables, steps: { wait: { type: 'wait', ...wait } } });
  const { id } = await t.launch('wait');
  return {
    says: (pattern) => until(async () => pattern.test(JSON.stringify((await t.get(`/runs/${id}`)).steps.wait))),
    finished: () => t.finished(id),
  };
}
