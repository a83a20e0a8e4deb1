import fc from 'fast-check';
import { expect, test } from 'vitest';
import { evaluateGate } from '../../core/workflow/gate.ts';
import { compileGraph, dependencyOrder } from '../../core/workflow/graph.ts';
import { extractSteps, insertSteps, removeSteps, replaceStep } from '../../dashboard/features/workflows/model/edits.ts';
import { moveSteps } from '../../dashboard/features/workflows/model/moves.ts';
import {
  isLoop,
  isWithin,
  nameFromId,
  parentId,
  stepAt,
  walkSteps,
} from '../../dashboard/features/workflows/model/step-tree.ts';
import { validateJob } from '../../dashboard/features/workflows/model/validation.ts';
import { connect, isLostInput, lostInput } from '../../dashboard/features/workflows/model/wires.ts';

const following = (after) => after.length > 0 && { after };
const plain = (...after) => ({ type: 'wait', delay: '1s', ...following(after) });
const loop = (steps, ...after) => ({ type: 'while', when: false, steps, ...following(after) });
/** A case's condition is its own number, which identifies the case when it is renamed or reordered. */
const branch = (...after) => ({
  type: 'branch',
  conditions: ['A', 'AB', 'C'].map((tag, when) => ({ tag, when })),
  ...following(after),
});

function randomSteps(next, names, depth = 0) {
  const steps = {};
  for (let count = next(depth ? 4 : 6) + (depth ? 0 : 2); count > 0; count--) {
    const earlier = Object.keys(steps);
    const after = Array.from({ length: earlier.length && next(3) }, () => {
      const from = earlier[next(earlier.length)];
      return steps[from].type === 'branch' ? `${from}.${['A', 'AB', 'C'][next(3)]}` : from;
    });
    const kinds = [
      plain,
      plain,
      branch,
      (...inputs) => ({ type: 'logic', ...[{ logic: 'or' }, { onSkip: 'skip' }][next(2)], ...following(inputs) }),
      (...inputs) => loop(depth < 2 ? randomSteps(next, names, depth + 1) : {}, ...inputs),
    ];
    const step = kinds[next(kinds.length)](...new Set(after));
    steps[`s${++names.count}`] = step;
  }
  return steps;
}

/**
 * Plays a job with the engine's own gate, with one iteration of each loop. Returns, for each step that runs, the steps
 * that are certain to have run by then. `chosen` gives the case that a branch takes.
 */
function play(steps, chosen, before = [], runs = new Map()) {
  const graph = compileGraph(steps);
  const ends = [];
  for (const at of dependencyOrder(graph)) {
    const node = graph.nodes[at];
    const { name, step, inputs } = node;
    const isTaken = ({ from, output }) => ends[from].hasRun && (output === 'success' || output.tag === ends[from].tag);
    const hasRun =
      evaluateGate(
        node,
        inputs.map((input) => (isTaken(input) ? 'signalled' : 'skipped')),
      ) === 'begin';
    const lists = (step.logic === 'or' && hasRun ? inputs.filter(isTaken) : inputs).map(({ from }) => ends[from].done);
    const earlier = [
      ...before,
      ...lists.flat().filter((each) => step.logic !== 'or' || lists.every((list) => list.includes(each))),
    ];
    if (hasRun) runs.set(name, earlier);
    const inside = hasRun && isLoop(step) ? [...play(step.steps, chosen, earlier)] : [];
    for (const [inner, list] of inside) runs.set(inner, list);
    const done = hasRun ? [...earlier, name, ...inside.map(([inner]) => inner)] : earlier;
    ends[at] = { hasRun, done, tag: step.conditions?.find(({ when }) => when === chosen(name))?.tag };
  }
  return runs;
}

/** Makes a random edit. The steps that it cuts and pastes are added to `cut`, as their followers no longer wait for them. */
function edit(job, next, cut) {
  const all = [...walkSteps(job.steps)];
  const pick = (items) => items[next(items.length)];
  const [id] = pick(all);
  const ids = all.flatMap(([each]) => (each === id || (parentId(each) === parentId(id) && next(3) === 0) ? each : []));
  const [branchId, cases] = pick(all.filter(([, step]) => step.conditions)) ?? [];
  const withCases = (change) =>
    cases ? replaceStep(job, branchId, { ...cases, conditions: change(cases.conditions) }) : job;
  const targets = all.filter(([each, step]) => isLoop(step) && !ids.some((moved) => isWithin(each, moved)));
  const move = () => moveSteps(job, ids, pick(['', ...targets.map(([each]) => each)]))[0];
  return pick([
    () => removeSteps(job, ids),
    () => {
      cut.push(...all.flatMap(([each]) => (ids.some((outer) => isWithin(each, outer)) ? nameFromId(each) : [])));
      return insertSteps(removeSteps(job, ids), parentId(id), extractSteps(job, ids, lostInput))[0];
    },
    () => withCases((list) => list.toSpliced(next(3), 1)),
    () => withCases((list) => list.toReversed()),
    () => withCases((list) => list.with(0, { tag: pick(['ABC', 'New']), when: 0 })),
    move,
    move,
    move,
  ])();
}

test('after any edit, either a step is marked, or none runs earlier or in more cases than before', () => {
  let unmarked = 0;
  const check = (numbers) => {
    const next = (limit) => numbers.next().value % limit;
    const job = { steps: randomSteps(next, { count: 0 }) };
    const cut = [];
    const edited = edit(job, next, cut);
    const steps = [...walkSteps(edited.steps)];
    if (steps.some(([, step]) => step.after?.some(isLostInput))) return;
    unmarked++;
    const isWork = new Set(steps.flatMap(([id, step]) => (isLoop(step) ? [] : nameFromId(id))));
    for (let round = 0; round < 6; round++) {
      const choices = {};
      const chosen = (name) => (choices[name] ??= next(3));
      const [before, after] = [play(job.steps, chosen), play(edited.steps, chosen)];
      for (const [name, earlier] of after) {
        if (!isWork.has(name)) continue;
        const counts = (each) => isWork.has(each) && after.has(each) && (cut.includes(name) || !cut.includes(each));
        const lost = before.get(name)?.filter((each) => counts(each) && !earlier.includes(each));
        if (lost?.length !== 0)
          expect.fail(`${name} no longer waits for ${lost ?? 'its case'}: ${JSON.stringify([job, edited])}`);
      }
    }
  };
  fc.assert(fc.property(fc.infiniteStream(fc.noBias(fc.nat())), check), { seed: 1, numRuns: 1000 });
  expect(unmarked).toBeGreaterThan(500);
});

const routed = { steps: { load: plain(), route: branch('load'), big: plain('route.A'), end: plain('big') } };
const inputsOf = (job, id) => stepAt(job, id).after;
const afterErrors = (job) => validateJob(job).errors.filter(({ keys }) => keys[0] === 'after');

test("a deleted branch's follower stays after what came before it, and has an error that says what it lost", () => {
  const job = removeSteps(routed, ['route']);
  expect(inputsOf(job, 'big')).toEqual(['load', 'route.A.removed']);
  expect(afterErrors(job)).toMatchObject([
    { id: 'big', message: expect.stringContaining('only when "route" took "A"') },
  ]);
  expect(afterErrors(removeSteps(job, ['big']))).toMatchObject([{ id: 'end' }]);
});

test("a deleted case's follower is not taken over by a similar tag, and its error ends with a new wire", () => {
  const { route } = routed.steps;
  const job = replaceStep(routed, 'route', { ...route, conditions: route.conditions.slice(1) });
  expect(afterErrors(job)).toMatchObject([{ id: 'big' }]);
  expect(inputsOf(connect(job, { from: 'route', output: 'C', to: 'big' }), 'big')).toEqual(['route.C']);
});

test('a new loop takes the place of the step that is moved into it', () => {
  const [job] = moveSteps({ steps: { ...routed.steps, each: loop({}) } }, ['big'], 'each');
  expect(job.steps).toMatchObject({ each: loop({ big: plain() }, 'route.A'), end: plain('each') });
});

test("a loop's neighbours move in and out without changing the order", () => {
  const job = {
    steps: { a: plain(), b: plain('a'), each: loop({ c: plain() }, 'b'), d: plain('each'), e: plain('d') },
  };
  const [moved] = moveSteps(moveSteps(job, ['b'], 'each')[0], ['d'], 'each');
  expect(moved.steps).toEqual({
    a: plain(),
    each: loop({ b: plain(), c: plain('b'), d: plain('c') }, 'a'),
    e: plain('each'),
  });
  expect(moveSteps(moveSteps(moved, ['each/b'], '')[0], ['each/d'], '')[0]).toEqual(job);
});
