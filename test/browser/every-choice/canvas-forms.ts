import { sidePane } from '../canvas.ts';
import { goTo } from './walk.ts';

const join = { type: 'logic' };

/** A valid step of each type, from which its form's choices are made. */
export const canvasSteps = [
  { type: 'import', dataset: 'fresh', from: { connection: 'inbox', path: 'orders.csv' } },
  { type: 'publish', project: 'tidy', lenses: [{ lens: 'all' }] },
  { type: 'branch', conditions: [{ tag: 'Yes', when: '1 < 2' }] },
  { type: 'expression', assignments: [{ variable: 'n', value: '1' }] },
  join,
  { type: 'wait', delay: '1m' },
  { type: 'break', interruptWaits: true },
  { type: 'job', job: 'child' },
  { type: 'call', connection: 'web', url: 'start' },
  { type: 'qlik-reload', connection: 'qlik', app: 'sales' },
  { type: 'script', code: 'export default () => ({});' },
  { type: 'chain', next: [['child', 'sibling']], task: join },
  { type: 'for-each', items: 'list(1)', variable: 'item', steps: { join } },
  { type: 'while', when: 'false', steps: { join } },
];

const durations = [
  'Time limit',
  'Check every',
  'Commit every',
  'Poll every',
  'Back off to',
  'CPU time limit',
  'Steady for',
];

const rulesOfAll = {
  needs: [
    [/^Connection = (exports|web)$/, 'Path = …'],
    [/^Type of task = Import$/, 'Path = …'],
    [/^Write strategy = (Update|Insert when)/, '+ Add identifier'],
  ],
  refused: [
    [/every field = on › (Table|Query) = …$/, /exactly one of path, table and query/],
    [/Export = on › Table = …$/, /either the path of a file or a table/],
    [/Source of = …$/, /not both/],
    [/Load what is sent to it = on/, /has no other source/],
    [/\+ Add identifier$/, /choose the strategy/],
    [/^First → Next = None$/, /no tasks/],
    [/^Type of task = (For each|While)$/, /step/],
    [/Interrupt open waits = off$/, /Outside a loop/],
  ],
  sendsTheSame: [/Show every field = on$/],
  // The form of each type of task is that of the step of that type.
  notFollowed: [/^Type of task/],
};

const stepForm = (step, tab) => ({
  name: `Canvas, ${tab ?? step.type}`,
  sources: [],
  root: '.side-pane .pane-body',
  async open(page, { tenant, name }) {
    const steps = { first: join, step: { ...step, after: ['first'] } };
    await tenant.put(`/jobs/${name}`, { steps: { first: join } });
    await tenant.put(`/jobs/${name}/draft`, { definition: { variables: { a: true }, steps } });
    await goTo(page, `/workflows/${name}?step=step`);
    if (tab) await sidePane(page).getByRole('tab', { name: tab }).click();
  },
  ...rulesOfAll,
  samples: () => ({
    ...Object.fromEntries(durations.map((label) => [label, '1m'])),
    ...(step.type === 'publish' && { Name: 'orders', Connection: 'exports', Separator: ';', Lens: 'a' }),
    ...(step.type === 'chain' && { First: 'b', 'First tasks: pasted text': 'child', Task: 'child' }),
  }),
  submit: (page) => page.keyboard.press('ControlOrMeta+s'),
  cleanUp: (tenant, name) => tenant.send('DELETE', `/jobs/${name}`),
});

export const canvasForms = [...canvasSteps.map((step) => stepForm(step)), stepForm(join, 'Execution')];
