import { expect, test } from 'vitest';
import { inFormWords } from '../../dashboard/features/jobs/change-words.ts';
import { triggerSummary } from '../../dashboard/features/jobs/trigger-summary.ts';
import { differences } from '../../dashboard/ui/editor/merge.ts';
import { stepLabel } from '../../dashboard/ui/steps/step-kinds.ts';
import { describePath } from '../../dashboard/ui/text/form-words.ts';

function changes(before, after) {
  const jobs = [{ steps: before }, { steps: after }] as const;
  const { list, label } = inFormWords(differences(...jobs), ...jobs);
  return list.map((each) => [label(each.path), each.before, each.after].filter(Boolean).join(' | '));
}

test.each([
  [
    { type: 'import', dataset: 'keep', mode: 'add-new-and-replace-modified' },
    'Import · Dataset: keep · Mode: Add new, replace modified',
  ],
  [
    { type: 'chain', next: 'text', task: { type: 'job', job: 'daily' } },
    'Task chain · First → Next: text · Task: (Run a job · Job: daily)',
  ],
  [{ type: 'wait', approval: true, after: ['load'] }, 'Approval · Runs after: load'],
  [{ type: 'while', steps: { myJoin: { type: 'logic' } } }, 'While · Steps: (myJoin: Join)'],
  [{ type: 'call', body: { maxRows: 1, mode: 'keep' } }, 'HTTP call · Body: (maxRows: 1, mode: keep)'],
])("a new step is described in the words of its form, and the user's own text is kept: %j", (step, text) =>
  expect(changes({}, { a: step })).toEqual([`Step "a" | ${text}`]),
);

test('a changed field has the label and the choices of its form', () => {
  const steps = (onSkip, when) => ({
    join: { type: 'logic', onSkip },
    pick: { type: 'branch', conditions: [{ tag: 'Big', when }] },
  });
  expect(changes(steps('ignore', 'n > 1'), steps('error', 'n > 2'))).toEqual([
    'Step "join" › If an input is skipped | Go on | Fail',
    'Step "pick" › Case 1 › When | n > 1 | n > 2',
  ]);
});

test("an error in a step's inputs is located at Runs after", () =>
  expect(describePath(['steps', 'load', 'after', 0])).toBe('Step "load" › Runs after'));

test('a step is named for its kind, even while its type is mistyped', () => {
  const steps = [{ type: 'wait', approval: true }, { type: 'wait', delay: '1s' }, { type: 'wai' }];
  expect(steps.map(stepLabel)).toEqual(['Approval', 'Delay', 'Wai']);
});

test.each([
  [0, undefined, ''],
  [2, undefined, 'Hourly, and 1 more'],
  [2, { count: 1, first: 'Nightly' }, 'Hourly · Deactivated: Nightly'],
  [2, { count: 2, first: 'Hourly' }, 'Deactivated: Hourly, and 1 more'],
])('a summary of %i triggers marks those that are deactivated: %j', (triggerCount, deactivatedTriggers, text) =>
  expect(triggerSummary({ triggerCount, firstTrigger: 'Hourly', deactivatedTriggers })).toBe(text),
);
