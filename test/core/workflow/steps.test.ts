import { describe, expect, test } from 'vitest';
import { set, startRun, task } from './support.ts';

const branch = (...pairs) => ({ type: 'branch', conditions: pairs.map(([tag, when]) => ({ tag, when })) });

describe('edges', () => {
  test('a join behind a branch runs once, after the slow path that was taken', () => {
    const run = startRun({
      steps: {
        route: branch(['Active', 'true'], ['Backup', 'true']),
        a: task({ after: ['route.A'] }),
        b: task({ after: ['route.Backup'] }),
        join: task({ after: ['a', 'b'] }),
      },
    });
    expect(run.states()).toEqual({ route: 'success', a: 'running', b: 'skipped', join: 'pending' });
    expect(run.done('a').done('join').outcome()).toBe('success');
    expect(run.started()).toEqual(['a', 'join']);
  });

  test.each([
    ['done', 'success'],
    ['fail', 'completed-with-errors'],
  ])('a clean-up runs either way, and hides no failure (%s)', (ending, outcome) => {
    const steps = {
      load: task(),
      either: { type: 'logic', logic: 'or', after: ['load', 'load.error'] },
      cleanUp: task({ after: ['either'] }),
    };
    expect(startRun({ steps })[ending]('load').done('cleanUp').outcome()).toBe(outcome);
  });

  test('a bypassed step signals success, but a bypassed branch skips its outputs', () => {
    const run = startRun({
      steps: {
        off: task({ skip: true }),
        route: { ...branch(['A', 'true']), skip: true, after: ['off'] },
        a: task({ after: ['route.A'] }),
        next: set('n', '1', { after: ['off'] }),
      },
    });
    expect([run.states(), run.outcome()]).toEqual([
      { off: 'skipped', route: 'skipped', a: 'skipped', next: 'success' },
      'success',
    ]);
  });
});

describe('a failure', () => {
  const job = (failing, rest = {}, preferences = {}) => ({
    preferences,
    steps: { load: task(failing), next: set('n', '1', { after: ['load'] }), other: task(), ...rest },
  });
  const handler = { handler: set('why', 'steps.load.error', { after: ['load.error'] }) };

  test('that is ignored signals success, before any error output', () => {
    const run = startRun(job({ ignoreError: true }, handler, { stopOnFailure: true }))
      .fail('load')
      .done('other');
    expect([run.states(), run.outcome()]).toEqual([
      { load: 'error', next: 'success', other: 'success', handler: 'skipped' },
      'success',
    ]);
  });

  test('goes to a wired error output, before stopOnFailure', () => {
    const run = startRun(job({}, handler, { stopOnFailure: true }))
      .fail('load')
      .done('other');
    expect([run.states().next, run.variables(), run.outcome()]).toEqual([
      'skipped',
      { why: 'It went wrong.' },
      'completed-with-errors',
    ]);
  });

  test('cancels the rest with stopOnFailure', () => {
    const run = startRun(job({}, {}, { stopOnFailure: true })).fail('load');
    expect([run.states(), run.open(), run.outcome()]).toEqual([
      { load: 'error', next: 'cancelled', other: 'cancelled' },
      [],
      'error',
    ]);
  });

  test("otherwise blocks only its dependants; the job's false overrides the step's true", () => {
    const run = startRun(job({ preferences: { stopOnFailure: true } }, {}, { stopOnFailure: false })).fail('load');
    expect([run.states().next, run.open(), run.outcome()]).toEqual(['blocked', ['other'], undefined]);
    expect(run.done('other').cause()).toEqual({ code: 'bad', message: 'load: It went wrong.' });
  });
});

test('a branch takes the first true condition, treats null as false, and fails if none is true', () => {
  const steps = {
    route: branch(['Big', 'n > 10'], ['Small', 'n > 0']),
    big: set('took', "'big'", { after: ['route.B'] }),
    small: set('took', "'small'", { after: ['route.S'] }),
  };
  const runs = [20, 5, null].map((n) => startRun({ variables: { n }, variableTypes: { n: 'integer' }, steps }));
  expect(runs.map((run) => run.variables().took ?? run.cause().code)).toEqual(['big', 'small', 'no-condition-true']);
});

describe('an expression step', () => {
  test('assigns in order, leaves out disabled rows, and keeps types', () => {
    const assignments = [
      { variable: 'sum', value: '0.1 + 0.2' },
      { variable: 'sum', value: '99', enabled: false },
      { variable: 'isExact', value: 'sum = 0.3' },
      { variable: 'id', value: '9007199254740992 + 1' },
      { variable: 'days', value: 'dateRange.to - dateRange.from' },
      { variable: 'about', value: "run.job & ' ' & run.id & ' ' & steps.load.status" },
    ];
    const run = startRun({ steps: { load: task(), set: { type: 'expression', assignments, after: ['load'] } } }).done(
      'load',
      { status: 201 },
    );
    expect(run.variables()).toEqual({
      sum: 0.3,
      isExact: true,
      id: '9007199254740993',
      days: 2,
      about: 'job run-1 201',
    });
  });

  test('assigns all or nothing', () => {
    const assignments = [
      { variable: 'n', value: '2' },
      { variable: 'm', value: '1 / (n - 2)' },
    ];
    const run = startRun({ variables: { n: 1 }, steps: { set: { type: 'expression', assignments } } });
    expect([run.outcome(), run.variables()]).toEqual(['error', { n: 1 }]);
  });

  test('fails quickly on a variable that exceeds the size limit, and names it', () => {
    const run = startRun({
      variables: { text: 'x' },
      steps: { loop: { type: 'while', when: true, steps: { double: set('text', 'text & text') } } },
    });
    expect(run.cause()).toMatchObject({ code: 'variable-too-large', message: expect.stringContaining('"text"') });
  });

  test('may use variable names that are also properties of every object', () => {
    const run = startRun({
      steps: {
        constructor: set('toString', '1'),
        valueOf: set('constructor', 'toString + 1', { after: ['constructor'] }),
      },
    });
    expect(Object.entries(run.variables())).toEqual([
      ['toString', 1],
      ['constructor', 2],
    ]);
  });
});

describe('loops', () => {
  test('nest, and a break ends only the innermost, at its next iteration', () => {
    const inner = {
      type: 'while',
      when: true,
      after: ['reset'],
      steps: {
        count: set('k', 'k + 1'),
        route: { ...branch(['Enough', 'k >= item'], ['More', true]), after: ['count'] },
        stop: { type: 'break', after: ['route.E'] },
        note: set('trail', "trail & item & k & ' '", { after: ['route'] }),
      },
    };
    const run = startRun({
      variables: { trail: '' },
      steps: {
        outer: { type: 'for-each', items: 'list(1, 2, 3)', variable: 'item', steps: { reset: set('k', 0), inner } },
      },
    });
    expect([run.outcome(), run.variables()]).toEqual(['success', { trail: '11 21 22 31 32 33 ', k: 3 }]);
  });

  test('run N at a time, each iteration with its own new variables', () => {
    const steps = {
      own: set('double', 'item * 2'),
      call: task({ after: ['own'] }),
      add: set('sum', 'sum + double', { after: ['call'] }),
    };
    const run = startRun({
      variables: { sum: 0 },
      steps: { each: { type: 'for-each', items: [1, 2, 3], variable: 'item', concurrency: 2, steps } },
    });
    expect(run.open()).toEqual(['each[1]/call', 'each[2]/call']);
    expect(run.done('each[2]/call').open()).toEqual(['each[1]/call', 'each[3]/call']);
    expect(run.done('each[3]/call').done('each[1]/call').variables()).toEqual({ sum: 12 });
  });

  test('begin no iteration after one has failed, and name it', () => {
    const run = startRun({
      steps: { each: { type: 'for-each', items: [1, 2, 3], variable: 'item', steps: { call: task() } } },
    });
    expect(run.done('each[1]/call').fail('each[2]/call').cause().message).toBe(
      'each: Iteration 2: call: It went wrong.',
    );
    expect(run.started()).toHaveLength(2);
  });

  test('remember a handled failure in an earlier iteration', () => {
    const steps = { call: task(), handle: set('n', 1, { after: ['call.error'] }) };
    const run = startRun({ steps: { each: { type: 'for-each', items: [1, 2, 3], variable: 'item', steps } } });
    expect(run.fail('each[1]/call').done('each[2]/call').done('each[3]/call').outcome()).toBe('completed-with-errors');
  });

  test('over no items succeed', () => {
    expect(
      startRun({
        steps: { each: { type: 'for-each', items: [], variable: 'item', steps: { call: task() } } },
      }).outcome(),
    ).toBe('success');
  });

  test('keep a small state however long they run, and an endless one fails with a specific error', () => {
    const looping = (when) =>
      startRun({ variables: { n: 0 }, steps: { loop: { type: 'while', when, steps: { count: set('n', 'n + 1') } } } });
    const long = looping('n < 10000');
    expect([long.outcome(), long.variables().n, long.size() < 1000]).toEqual(['success', 10_000, true]);
    const endless = looping(true);
    expect([endless.cause().code, endless.variables().n]).toEqual(['too-many-iterations', 100_000]);
  });

  test('a break with interruptWaits aborts the open waits of its loop, which trigger nothing', () => {
    const steps = {
      slow: { type: 'wait', delay: '1h' },
      late: task({ after: ['slow'] }),
      onError: task({ after: ['slow.error'] }),
      quick: { type: 'wait', delay: '1s' },
      stop: { type: 'break', interruptWaits: true, after: ['quick'] },
    };
    const run = startRun({
      steps: { loop: { type: 'while', when: true, steps }, outside: { type: 'wait', delay: '2s' } },
    }).pass(1000);
    expect(run.states()).toEqual({ loop: 'success', outside: 'waiting' });
    expect([run.pass(1000).outcome(), run.started()]).toEqual(['success', []]);
  });
});

describe('a chain', () => {
  const chain = (tables) => ({
    steps: {
      chain: {
        type: 'chain',
        task: task({ url: 'https://example.com/${task}' }),
        alertOn: ['failure', 'end'],
        ...tables,
      },
    },
  });

  test('starts a task with several parents once, after all; a failure blocks only its descendants and alerts', () => {
    const run = startRun(
      chain({
        first: ['a', 'b'],
        next: [
          ['c', 'e'],
          ['a', 'c'],
          ['b', 'c'],
          ['b', 'd'],
          ['d', 'f'],
        ],
      }),
    );
    expect(run.done('chain/b').open()).toEqual(['chain/a', 'chain/d']);
    run.fail('chain/d').done('chain/a').done('chain/c').done('chain/e');
    expect([run.outcome(), run.started().length, run.steps().chain.tasks.f.state]).toEqual(['error', 5, 'blocked']);
    expect(run.commands.filter(({ type }) => type === 'alert').map(({ message }) => message)).toEqual([
      'The task "d" failed: It went wrong.',
      'The chain "chain" ended: 4 of 6 tasks succeeded, 1 failed and 1 were blocked.',
    ]);
  });

  test.each([
    'Load, EU\tReport\nReport\tMail',
    '\uFEFFOur chain\r\n\r\nFIRST TASK;NEXT TASK\r\nLoad, EU;Report\r\n;\r\nReport;Mail\r\n',
    'First,Next\n"Load, EU",Report\nReport,Mail',
    ' Report -> Mail \n Load, EU → Report',
  ])('reads the pasted table %j', (next) => {
    const run = startRun(chain({ first: 'Task\nLoad, EU\n', next }));
    expect(run.done('chain/Load, EU').done('chain/Report').done('chain/Mail').outcome()).toBe('success');
  });
});

test.each([
  [undefined, 'extract → load\nload → parent\nparent → child\nchild → end', 'extract load parent child end'],
  [undefined, 'first → task\ntask → end', 'first task end'],
  [undefined, 'Predecessor\tSuccessor\na\tb', 'a b'],
  ['start; b', 'start,c', 'start b c'],
])('a pasted chain loses and invents no task: %j %j', (first, next, tasks) => {
  const run = startRun({ steps: { chain: { type: 'chain', first, next, task: set('n', 1) } } });
  expect(Object.keys(run.steps().chain.tasks).join(' ')).toBe(tasks);
});

test("a chain does not keep its tasks' large responses", () => {
  const run = startRun({ steps: { chain: { type: 'chain', first: ['a'], task: task() } } });
  expect(run.done('chain/a', { status: 200, body: 'x'.repeat(40_000) }).steps().chain.tasks.a.result).toEqual({
    status: 200,
  });
});

test('stopOnFailure stops the iterations beside the failed one, and the rest of the run', () => {
  const each = { type: 'for-each', items: [1, 2], variable: 'item', concurrency: 2, steps: { call: task() } };
  const run = startRun({ preferences: { stopOnFailure: true }, steps: { each, other: task() } }).fail('each[1]/call');
  expect([run.outcome(), run.open()]).toEqual(['error', []]);
});

test('only the payload of a final callback is passed to a call', () => {
  const run = startRun({ steps: { call: task({ callback: { succeeded: "response.body = 'done'" } }) } });
  for (const body of ['log', 'done', 'log']) run.send({ type: 'callback', label: 'call', payload: { body } });
  expect(run.commands.filter(({ type }) => type === 'pass-callback').map(({ payload }) => payload?.body)).toEqual([
    undefined,
    'done',
    undefined,
  ]);
});

test('a variable keeps its declared type', () => {
  const assigning = (value) => startRun({ variableTypes: { n: 'integer' }, steps: { set: set('n', value) } });
  expect([assigning("'12'").variables(), assigning("'abc'").outcome()]).toEqual([{ n: 12 }, 'error']);
});

test('an endless loop with a long body hits its limit as quickly as one with a short body', () => {
  const steps = Object.fromEntries(Array.from({ length: 500 }, (_, at) => [`s${at}`, { type: 'logic' }]));
  expect(startRun({ steps: { loop: { type: 'while', when: true, steps } } }).cause().message).toContain(
    '1000000 steps in loops',
  );
});
