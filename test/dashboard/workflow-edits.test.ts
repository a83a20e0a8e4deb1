import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { inlineLinks } from '../../core/workflow/chain.ts';
import { checkWorkflow } from '../../core/workflow/check.ts';
import { toFlowNodes } from '../../dashboard/features/workflows/canvas/flow-elements.ts';
import { computeGeometry, toLayout } from '../../dashboard/features/workflows/canvas/geometry.ts';
import { pastedSteps } from '../../dashboard/features/workflows/canvas/paste.ts';
import {
  addStep,
  extractSteps,
  insertSteps,
  removeSteps,
  renameStep,
  replaceStep,
  withLayout,
} from '../../dashboard/features/workflows/model/edits.ts';
import { moveSteps } from '../../dashboard/features/workflows/model/moves.ts';
import { parseJob } from '../../dashboard/features/workflows/model/parse-job.ts';
import {
  isLoop,
  isWithin,
  parentId,
  stepAt,
  uniqueStepName,
  walkSteps,
} from '../../dashboard/features/workflows/model/step-tree.ts';
import { validateJob } from '../../dashboard/features/workflows/model/validation.ts';
import { branchTags, checkWire, connect } from '../../dashboard/features/workflows/model/wires.ts';
import { writeYaml } from '../../dashboard/ui/editor/yaml-text.ts';
import { stepKinds } from '../../dashboard/ui/steps/step-kinds.ts';

const join = (...after) => ({ type: 'logic', ...(after.length > 0 && { after }) });
const branch = (...tags) => ({ type: 'branch', conditions: tags.map((tag) => ({ tag, when: true })) });
const loop = (steps) => ({ type: 'while', when: false, steps });
const pickFrom = (items, choice) => items[choice % items.length];

function applyEdit(job, [edit, a, b, c]) {
  const ids = [...walkSteps(job.steps)].map(([id]) => id);
  const id = pickFrom(ids, a);
  const parent = pickFrom(['', ...ids.filter((each) => isLoop(stepAt(job, each)) && each.split('/').length < 3)], b);
  if (!id) return addStep(job, 'each', loop({}), { parent: '' })[0];
  const output = { from: id, output: pickFrom([...branchTags(stepAt(job, id)), 'success', 'error'], c) };
  const { stem, initial } = pickFrom(stepKinds, c);
  const wire = { ...output, to: pickFrom(ids, b) };
  return {
    add: () => addStep(job, stem, initial, { parent })[0],
    follow: () => addStep(job, stem, initial, { parent: parentId(id), after: output })[0],
    wire: () => (checkWire(job, wire) ? job : connect(job, wire)),
    remove: () => removeSteps(job, [id]),
    rename: () => renameStep(job, id, uniqueStepName(job, pickFrom(['7', 'constructor', 'my step', 'é'], b))),
    move: () => (isWithin(parent, id) || parent === parentId(id) ? job : moveSteps(job, [id], parent)[0]),
    copy: () => insertSteps(job, parent, extractSteps(job, [id]))[0],
    drag: () => withLayout(job, { ...toLayout(computeGeometry(job)), [id]: [b - 100, c - 100] }),
  }[edit]();
}

const edits = fc.constantFrom('add', 'follow', 'follow', 'wire', 'wire', 'remove', 'rename', 'move', 'copy', 'drag');
const editedJobs = fc
  .array(fc.tuple(edits, fc.nat(500), fc.nat(500), fc.nat(500)), { maxLength: 40, size: 'max' })
  .map((all) => all.reduce(applyEdit, { steps: {} }));
const checkProperty = (check, arbitrary = editedJobs) =>
  fc.assert(fc.property(arbitrary, check), { seed: 1, numRuns: 150 });

describe('any job built by canvas edits', () => {
  test('has no cycle, no dangling wire and no position for a removed step', () =>
    checkProperty((job) => {
      expect(
        checkWorkflow(job).filter(
          ({ path, message }) => path.includes('after') && !/an edit has removed/.test(message),
        ),
      ).toEqual([]);
      expect(Object.keys(job.layout ?? {}).filter((id) => !stepAt(job, id))).toEqual([]);
    }));

  test('shows each step inside its loop and clear of the others', () =>
    checkProperty((job) => {
      const { boxes } = computeGeometry(job);
      const overlap = (a, b) =>
        a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
      for (const box of boxes.values()) {
        const peers = [...boxes.values()].filter(({ id }) => id !== box.id && parentId(id) === parentId(box.id));
        expect(peers.filter((other) => overlap(box, other))).toEqual([]);
        const around = boxes.get(parentId(box.id));
        if (around)
          expect(
            Math.min(box.x, box.y, around.width - box.x - box.width, around.height - box.y - box.height),
          ).toBeGreaterThan(0);
      }
    }));

  test('survives a YAML round trip, whatever strings it contains', () => {
    const text = fc.string({ unit: fc.constantFrom(...' \n\t\r#:-"\'\\{}[],&*!|>%@`07e.é'), maxLength: 12 });
    checkProperty(
      ([drawn, texts]) => {
        const job = { ...drawn, variables: { texts, one: texts.join('') } };
        expect(parseJob(writeYaml(job))).toEqual({ job });
      },
      fc.tuple(editedJobs, fc.array(text)),
    );
  });

  test('is either rejected or can be drawn and validated, with any one value missing or of another type', () => {
    const allProperties = (value) =>
      typeof value === 'object' && value !== null
        ? Object.keys(value).flatMap((key) => [[value, key], ...allProperties(value[key])])
        : [];
    const wrongValues = fc.constantFrom(undefined, null, 7, 'text', true, [], [7], [[7, {}]], {}, { type: 7 });
    const everyKind = {
      steps: Object.fromEntries(stepKinds.map(({ stem, initial }) => [stem, { ...initial, after: ['load'] }])),
    };
    fc.assert(
      fc.property(fc.nat(), wrongValues, (choice, value) => {
        const corrupted = JSON.parse(
          JSON.stringify({
            ...everyKind,
            variables: { n: 1 },
            variableTypes: { n: 'integer' },
            layout: { load: [0, 0] },
          }),
        );
        const [holder, key] = pickFrom(allProperties(corrupted), choice);
        holder[key] = value;
        const { job, errors } = parseJob(JSON.stringify(corrupted));
        if (job)
          expect(toFlowNodes(computeGeometry(job), validateJob(job).errors, undefined).length).toBe(
            [...walkSteps(job.steps)].length,
          );
        else expect(errors[0].message).toMatch(/^Line 1: /);
      }),
      { seed: 1, numRuns: 400 },
    );
  });
});

test("removing a step joins its neighbours, but does not make its error's handler follow a success", () => {
  const job = { steps: { a: join(), b: join('a'), next: join('b'), handler: join('b.error') } };
  expect(removeSteps(job, ['b']).steps).toEqual({ a: join(), next: join('a'), handler: join('a', 'b.error.removed') });
});

test("wires follow a branch's tags, also those written by their first letters", () => {
  const job = { steps: { route: branch('Large', 'Small'), big: join('route.L'), little: join('route.Small') } };
  const inputsWithTags = (...tags) =>
    Object.values(replaceStep(job, 'route', branch(...tags)).steps).map(({ after }) => after);
  expect(inputsWithTags('Large', 'Lean')).toEqual([undefined, ['route.Large'], ['route.Lean']]);
  expect(inputsWithTags('Small', 'Large')).toEqual([undefined, ['route.Large'], ['route.Small']]);
  expect(inputsWithTags('Small')).toEqual([undefined, ['route.Large.removed'], ['route.Small']]);
});

test("renaming a case updates comparisons with its branch's tag, and no other text", () => {
  const comparing = (tag) => ({
    type: 'while',
    when: `steps.route.tag = ${tag} or steps.[route].tag <> ${tag} or steps.other.tag = 'Large' or size = 'Large'`,
    steps: {},
  });
  const job = { steps: { route: branch('Large', 'Small'), next: comparing("'Large'") } };
  expect(replaceStep(job, 'route', branch("It's big", 'Small')).steps.next).toEqual(comparing("'It''s big'"));
});

test('renaming a step updates expressions, but not plain text, other names or a loop with its own step of that name', () => {
  const call = (url) => ({ type: 'call', url });
  const setting = (value) => ({ type: 'expression', assignments: [{ variable: 'n', value }] });
  const stepsWith = (name) => ({
    formula: setting(`steps.${name}.n + steps.loaded.n & 'steps.load' & my.steps.load`),
    template: call(`https://steps.load/\${'}' & callbacks.${name}}/$\${steps.load}`),
    outer: loop({ inner: setting(`steps.${name}.n`) }),
    shadowed: loop({ load: join(), inner: setting('steps.load.n') }),
  });
  const renamed = renameStep({ steps: { load: join(), ...stepsWith('load') } }, 'load', 'my load');
  expect(renamed.steps).toEqual({ 'my load': join(), ...stepsWith('[my load]') });
});

const pasted = (text, jobs = []) => pastedSteps(text, async () => jobs);

test('a pasted table runs jobs if it names any', async () => {
  expect((await pasted('a → b → c', ['b', 'z'])).chain.task).toEqual({ type: 'job', job: '${task}' });
  expect((await pasted('a → b → c', ['z'])).chain.task.type).toBe('qlik-reload');
});

test('the results of a step that is still being edited can be checked', () => {
  const publish = { type: 'publish', project: '', identifiers: [], lenses: [{ lens: '' }] };
  const set = { type: 'expression', after: ['publish'], assignments: [{ variable: 'n', value: 'steps.publish.rows' }] };
  expect(validateJob({ steps: { publish, set } }).errors.at(-1).message).toContain('Did you mean rowCount');
});

test.each([
  'a\tb\na\tc',
  'First → Next\na → b\na -> c',
  'Nightly reloads\r\n\r\nFIRST;NEXT\r\na;b\r\na;c\r\n\r\n',
  '\ufeff"First","Next"\n"a","b"\n"a","c"',
])('the pasted table %j makes a chain', async (text) => {
  expect(inlineLinks((await pasted(text)).chain)).toEqual({ tasks: ['a', 'b', 'c'], parents: [[], [0], [0]] });
});

test('a pasted job, its steps or one step is read, and an invalid one is reported', async () => {
  for (const text of ['steps:\n  logic: { type: logic }', 'logic: { type: logic }', '{"type": "logic"}'])
    expect(await pasted(text)).toEqual({ logic: join() });
  expect(await pasted('a: { type: logic, after: b }')).toContain('Write this as a list.');
});

test("the server's issues stay with a step until it is edited", () => {
  const definition = { steps: { child: { type: 'job', job: 'gone' }, other: join() } };
  const saved = { definition, flaws: [{ path: ['steps', 'child', 'job'], message: 'There is no such job.' }] };
  expect(validateJob(replaceStep(definition, 'other', join('child')), saved).errors).toMatchObject([
    { id: 'child', keys: ['job'] },
  ]);
  expect(validateJob(replaceStep(definition, 'child', { type: 'job', job: 'there' }), saved).errors).toEqual([]);
});
