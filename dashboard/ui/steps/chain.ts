import { ListTree } from 'lucide-react';
import type { StepForm } from './step-form.ts';

// A task chain runs one step (`task`) for each of many task names, in the order that a table of pairs gives.
export const chainForm: StepForm<'chain'> = {
  family: 'flow',
  label: 'Task chain',
  about: 'Runs tasks by a First → Next table',
  icon: ListTree,
  stem: 'chain',
  initial: { type: 'chain', next: '', task: { type: 'qlik-reload', connection: '', app: '${task}' } },
  summary: ({ task }, labelOf) =>
    task.type === 'job' && task.job === '${task}' ? 'Runs the job of each name' : labelOf(task),
  fields: {
    first: {
      label: 'First tasks',
      options: { unset: 'Those that follow nothing', text: 'Pasted text', list: 'A list', details: 'A dataset' },
      noun: 'task',
      alternatives: { text: 'lines' },
    },
    next: {
      label: 'First → Next',
      options: { unset: 'None', text: 'Pasted text', list: 'A list', details: 'A dataset' },
      noun: 'pair',
      alternatives: { text: 'lines' },
      placeholder: 'extract → sales\nextract → stock',
    },
    'next.*.0': { label: 'First' },
    'next.*.1': { label: 'Next' },
    alertOn: { label: 'Raise an alert', options: { failure: 'On each failure', end: 'At the end' } },
  },
};
