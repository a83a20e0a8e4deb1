import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { leafRules } from '../../../core/workflow/step-rules.ts';
import { resultReference } from '../../../scripts/result-reference.ts';
import { set, startRun, startStoredRun, task, validate } from './support.ts';

const load = { type: 'import', dataset: 'orders', from: { connection: 'inbox', path: 'a.csv' } };
const publish = { type: 'publish', project: 'tidy', lenses: [{ lens: 'all' }] };
const script = { type: 'script', code: 'export default () => ({});' };
const loop = (steps, rest = {}) => ({ type: 'for-each', items: [1], variable: 'item', steps, ...rest });
const route = (when, ...after) => ({
  type: 'branch',
  after,
  conditions: [
    { tag: 'Yes', when },
    { tag: 'No', when: true },
  ],
});
const messages = (steps) => validate({ steps }).map(({ message }) => message);
const reading = (step, formula) => ({ a: step, b: set('n', formula, { after: ['a'] }) });

describe('on save', () => {
  test('a wrong name of a result is a fault at its place, with the likely names', () => {
    expect(validate({ steps: { load, route: route('steps.load.rows > 1000', 'load') } })).toEqual([
      {
        path: ['steps', 'route', 'conditions', 0, 'when'],
        message: 'The step "load" has no result named "rows". Did you mean rowCount or rowsLoaded?',
        start: 10,
        end: 15,
      },
    ]);
  });

  test.each([
    [reading(load, 'steps.a.rowcount'), 'Did you mean rowCount?'],
    [reading(load, "steps['a']['rows']"), 'has no result named "rows"'],
    [reading(load, 'steps.a.counts.loded'), 'steps.a.counts has no field named "loded". Did you mean loaded?'],
    [reading(publish, 'map(steps.a.lenses, each -> each.rows)'), 'An item of steps.a.lenses has no field named "rows"'],
    [reading(task(), 'steps.a.rowCount'), 'It has status, body,'],
    [reading(script, 'steps.a.rowCount'), 'It has state, error.'],
    [reading({ type: 'wait', delay: '1s' }, 'steps.a.path'), 'has no result named "path"'],
    [reading(load, 'steps.a.rowCount + steps.a.messages'), 'does not work on an integer and a list'],
    [{ load, b: route('steps.load.rowCount', 'load') }, 'A condition must be true or false.'],
    [{ load, b: route('steps.laod.rowCount > 1', 'load') }, 'There is no step named "laod". Did you mean load?'],
    [{ load, s: { ...script, after: ['load'] }, b: route('steps.load.rows > 1', 's') }, 'no result named "rows"'],
    [{ load, b: task({ after: ['load'], body: { n: ['${steps.load.rows}'] } }) }, 'no result named "rows"'],
    [
      { load, b: { type: 'wait', after: ['load'], records: { dataset: 'x', filter: 'n > steps.load.rows' } } },
      'no result named "rows"',
    ],
    [{ each: loop({ load }), b: route('steps.load.rowCount > 1', 'each') }, '"load" is inside the loop "each"'],
    [{ poll: { type: 'while', when: 'steps.ask.status = 202', steps: { ask: task() } } }, 'inside the loop "poll"'],
    [{ load, b: route('steps.load.rowCount > 1') }, '"load" does not come before "b"'],
    [{ load, each: loop({ b: route('steps.load.rowCount > 1') }) }, '"load" does not come before "each"'],
    [{ b: set('n', 'steps.load.rowCount'), load: { ...load, after: ['b'] } }, '"load" runs after "b"'],
    [{ b: set('n', 'steps.b.state') }, '"b" has not ended'],
    [{ each: loop({ b: set('n', 'steps.each.iterations') }) }, '"each" has not ended'],
    [{ load, each: loop({ load, b: set('n', 'steps.load.rowCount') }, { after: ['load'] }) }, 'does not come before'],
    [{ each: loop({ hear: { type: 'wait', callback: true } }), b: set('n', 'callbacks.hear') }, 'inside the loop'],
    [{ load, b: set('n', 'callbacks.load') }, 'does not wait for a callback'],
    [{ a: task({ callback: { succeeded: "response.state = 'done'" } }) }, 'Did you mean body.state?'],
    [{ a: set('total', 1), b: set('n', 'totl', { after: ['a'] }) }, 'Did you mean total?'],
  ])('a read that could only be null is a fault: %#', (steps, message) => {
    expect(messages(steps)).toEqual([expect.stringContaining(message)]);
  });

  test.each([
    reading(task(), 'steps.a.body.items[1].any.name'),
    reading({ type: 'job', job: 'child' }, 'steps.a.variables.total + 1'),
    reading({ type: 'wait', callback: true }, 'steps.a.body.anything'),
    reading({ ...script, writes: ['rates'] }, 'steps.a.rowCount + steps.a.rowsLoaded'),
    reading(load, "steps['a' & ''].anything"),
    { load, b: { type: 'logic', after: ['load.error'] }, c: set('n', 'steps.load.error', { after: ['b'] }) },
    { load, each: loop({ inner: loop({ b: set('n', 'steps.load.rowCount') }) }, { after: ['load'] }) },
    { load, c: { type: 'chain', after: ['load'], first: ['x'], task: set('n', 'steps.load.rowCount') } },
    { b: set('n', 'callbacks.hear'), hear: { type: 'wait', callback: true, after: ['b'] } },
    { b: { type: 'wait', records: { dataset: 'walks', filter: 'steps > 1000' } } },
  ])('open results, and steps that lead to the reader, can be read: %#', (steps) => {
    expect(messages(steps)).toEqual([]);
  });

  test('the longest job can read a result in every step', () => {
    const steps = Array.from({ length: 2000 }, (_, at) => [
      `s${at}`,
      at ? set('n', `steps.s${at - 1}.state`, { after: [`s${at - 1}`] }) : load,
    ]);
    expect(messages(Object.fromEntries(steps))).toEqual([]);
  });
});

describe('a stored job that could not be saved today', () => {
  test.each([
    [{ load, route: route('steps.load.rows > 1000', 'load') }, 'load', 'no result named "rows"'],
    [{ each: loop({ load }), route: route('steps.load.rowCount > 1', 'each') }, 'each[1]/load', 'inside the loop'],
    [{ load, route: route('steps.load.rowCount > 1') }, 'load', 'does not come before'],
  ])('fails at the step with the wrong name, and takes neither side: %#', (steps, label, message) => {
    const run = startStoredRun({ steps: { ...steps, other: task({ after: ['route.No'] }) } }).done(label, {});
    expect(run.steps().route).toMatchObject({
      reason: 'invalid-expression',
      message: expect.stringContaining(message),
    });
    expect([run.outcome(), run.states().other]).toEqual(['error', 'blocked']);
  });

  test('sends no request with a wrong name in it, also from a loop or a chain', () => {
    const call = task({ url: 'https://example.com/?n=${steps.load.rows}' });
    const chain = { type: 'chain', after: ['load'], first: ['x'], task: call };
    const run = startStoredRun({ steps: { load, chain, each: loop({ call }, { after: ['load'] }) } }).done('load', {});
    expect([run.started(), run.states()]).toEqual([['load'], { load: 'success', chain: 'error', each: 'error' }]);
  });

  test('may still poll the state of a step beside it', () => {
    const poll = { type: 'while', when: "steps.load.state = 'running'", steps: { a: { type: 'wait', delay: '1s' } } };
    expect(startStoredRun({ steps: { load, poll } }).pass(2500).done('load', {}).pass(1000).outcome()).toBe('success');
  });
});

describe('a count is a number', () => {
  const counts = 'list(steps.a.rowCount, steps.a.rowsLoaded, steps.a.counts.rejected, steps.a.fileCount)';

  test('after a step that is switched off, failed, or was not reached', () => {
    const join = set('n', counts, { after: ['a', 'route.No'] });
    const runs = [
      startRun({ steps: reading({ ...load, skip: true }, counts) }),
      startRun({ steps: reading({ ...load, ignoreError: true }, counts) }).fail('a'),
      startRun({ steps: { route: route(false), a: { ...load, after: ['route.Yes'] }, join } }),
    ];
    for (const run of runs) expect(run.variables().n).toEqual([0, 0, 0, 0]);
  });

  test.each([
    [loop({ load }), 'steps.a.iterations', 0],
    [{ type: 'chain', first: ['x'], task: load }, 'steps.a.failed', 0],
    [publish, 'list(steps.a.versions, steps.a.lenses, steps.a.exports)', [[], [], []]],
    [task(), 'steps.a.status', null],
  ])('and a list is empty after any skipped step, whose other results are null: %#', (step, formula, value) => {
    expect(startRun({ steps: reading({ ...step, skip: true }, formula) }).variables().n).toEqual(value);
  });
});

test("a chain's task does not hide a step of the same name", () => {
  const chain = { type: 'chain', after: ['load'], first: ['load'], task: set('n', 'steps.load.rowCount') };
  expect(startRun({ steps: { load, chain } }).done('load', { rowCount: 7 }).variables().n).toBe(7);
});

test('the manual lists and describes every result (run: npm run references)', () => {
  const page = readFileSync('docs/reference/step-results.md', 'utf8');
  expect(page).toBe(resultReference());
  expect(page).not.toContain('undefined');
  for (const { result } of leafRules)
    for (const name of Object.keys(result.shape)) expect(page).toContain(`\`${name}\``);
});
