import { expect, test } from 'vitest';
import { inlineLinks } from '../../../core/workflow/chain.ts';
import { task, validate } from './support.ts';

/** Lists each task with the tasks that it follows, as in `a b<a`. */
function order(next, first = undefined) {
  const { tasks, parents } = inlineLinks({ type: 'chain', first, next, task: task() });
  return tasks.map((name, at) => [name, ...parents[at].map((parent) => tasks[parent])].join('<')).join(' ');
}

test.each([
  'a → b → c',
  'a->b->c',
  'a --> b => c\n',
  'a ➡️ b ⟶ c',
  'a > b > c',
  'a → b; b → c',
  'a → b, b → c',
  '- a → b\n- b → c',
  '1. a → b\n2. b → c',
  '"a" → “b” → \'c\'',
  'a → b\nb, c',
  'a\t→\tb\nb\t→\tc',
  'a,->,b\nb,->,c',
  'a    b\nb    c',
  '\n\na\tb\n\t\n\nb\tc\n',
  '\ta\tb\t\n\tb\tc\t',
  'a;b\r\n;\r\nb;c;\r\n',
  '"a", "b"\n"b", "c"',
  '| First | Next |\n|---|:--|\n| a | b |\n| b | c |',
  'First step, Next step\na, b\nb, c',
  'First step → Next step\na → b → c',
  'FIRST JOB\tNEXT JOB\na\tb\nb\tc',
  'firstTask,nextTask\na,b\nb,c',
  'from_job_name;to_job_name\na;b\nb;c',
  'First task:\tNext task(s):\na\tb\nb\tc',
  'Step,Followed by\na,b\nb,c\nc,',
  'Before,After\na,b\nb,c',
  'First,Next\na,b\nFirst,Next\nb,c',
  'No\tFirst\tNext\tNotes\n1\ta\tb\tslow, so start early\n2\tb\tc\t',
  'Next,First\nb,a\nc,b',
  'Job,Depends on\na,\nb,a\nc,b',
  'Task\tPredecessor\nb\ta\nc\tb',
])('the pasted table %j is a, then b, then c', (text) => {
  expect(order(text)).toBe('a b<a c<b');
});

test.each([
  ['Load, EU → Report\nAlone', 'Load, EU Report<Load, EU Alone'],
  ['"a;b",c', 'a;b c<a;b'],
  ['Sales > EU\tReport', 'Sales > EU Report<Sales > EU'],
  ['Step 1,Step 2', 'Step 1 Step 2<Step 1'],
  ['first → next → last', 'first next<first last<next'],
])('the names in %j stay whole', (text, expected) => {
  expect(order(text)).toBe(expected);
});

test.each(['First step\na\nb', 'Jobs:\n- a\n- b', '"a"\n\n"b"\n'])('the first tasks %j are a and b', (first) => {
  expect(order('', first)).toBe('a b');
});

test('a third column without headings is refused, since it may be a task or a note', () => {
  const [{ message }] = validate({ steps: { chain: { type: 'chain', next: 'a,b,c', task: task() } } });
  expect(message).toContain('Write a longer path as a → b → c');
});
