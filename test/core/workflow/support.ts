import { job as jobSchema } from '../../../core/model/job.ts';
import { parse } from '../../../core/model/parse.ts';
import { startingVariables } from '../../../core/runs/variables.ts';
import { advance, nextTickAt } from '../../../core/workflow/advance.ts';
import { checkWorkflow } from '../../../core/workflow/check.ts';
import { compileGraph } from '../../../core/workflow/graph.ts';
import { preferenceLayers } from '../../../core/workflow/preferences.ts';
import { initialState } from '../../../core/workflow/state.ts';
import { viewSteps, viewVariables } from '../../../core/workflow/view.ts';

export const task = (rest = {}) => ({ type: 'call', url: 'https://example.com', ...rest });
export const set = (variable, value, rest = {}) => ({
  type: 'expression',
  assignments: [{ variable, value }],
  ...rest,
});
export const validate = (definition) => checkWorkflow(parse(jobSchema, definition));

/** Runs a valid job on the engine alone. Its tasks stay open until the test ends them. */
export function startRun(definition, test = undefined) {
  const issues = validate(definition);
  if (issues.length > 0) throw new Error(JSON.stringify(issues));
  return startStoredRun(definition, test);
}

/** Runs a job without checking it, as a run of a job that an earlier release stored does. */
export function startStoredRun(definition, test = undefined) {
  const graph = compileGraph(definition.steps);
  const startedAt = Date.parse('2027-01-04T12:00:00Z');
  let now = startedAt;
  let state = initialState(graph, startingVariables(definition));
  const open = new Map();
  const commands = [];

  function send(event) {
    const context = {
      now,
      test,
      run: {
        id: 'run-1',
        job: 'job',
        trigger: 'api',
        timeZone: 'UTC',
        startedAt,
        dateRange: { from: '2027-01-01', to: '2027-01-03' },
      },
      layers: preferenceLayers('job', definition, []),
      environments: [],
      variableTypes: definition.variableTypes,
      callbackUrl: (label) => `https://millrace.test/${label}`,
      latestVersion: () => undefined,
      checkChain() {},
      lastApproved: () => undefined,
    };
    // The state is stored between events, so it must survive JSON.
    const next = advance(graph, JSON.parse(JSON.stringify(state)), event, context);
    state = next.state;
    for (const command of next.commands) {
      commands.push(command);
      if (command.type === 'start-task') open.set(command.label, command.address);
      if (command.type === 'stop') open.delete(command.label);
    }
  }

  function pass(ms = 0) {
    const end = now + ms;
    for (let at = nextTickAt(state, now); at <= end; at = nextTickAt(state, now)) {
      now = at;
      send({ type: 'tick' });
    }
    now = end;
    return run;
  }

  function end(label, event) {
    const address = open.get(label);
    if (!open.delete(label)) throw new Error(`${label} is not open.`);
    send({ ...event, address });
    return pass();
  }

  const run = {
    commands,
    pass,
    send: (event) => send(event) ?? pass(),
    done: (label, result) => end(label, { type: 'done', result }),
    fail: (label) => end(label, { type: 'failed', cause: { code: 'bad', message: 'It went wrong.' } }),
    open: () => [...open.keys()],
    started: () => commands.filter(({ type }) => type === 'start-task').map(({ label }) => label),
    steps: () => viewSteps(state.root),
    states: () => Object.fromEntries(state.root.steps.map((step) => [step.name, step.state])),
    variables: () => viewVariables(state.root.variables),
    outcome: () => state.outcome?.state,
    cause: () => state.outcome?.cause,
    size: () => JSON.stringify(state).length,
  };
  return pass();
}
