import { CalendarClock, FileClock, Hourglass, type LucideIcon, Rows3, UserCheck, Webhook } from 'lucide-react';
import type { WaitStep, waitKinds } from '../../../core/workflow/steps/wait.ts';
import type { StepForm, StepKind } from './step-form.ts';

type WaitKind = (typeof waitKinds)[number];

// The kinds are taken from `waits`, so that pages which only name a step do not load the schemas.
export const getWaitKind = (step: WaitStep) =>
  (Object.keys(waits) as WaitKind[]).find((kind) => step[kind] !== undefined);

const wait = (label: string, about: string, icon: LucideIcon, stem: string, fields: Omit<WaitStep, 'type'>) =>
  ({ family: 'wait', label, about, icon, stem, initial: { type: 'wait', ...fields } }) as const;

export const waits: Record<WaitKind, StepKind<WaitStep>> = {
  file: wait('Wait for a file', 'Until a file arrives and is complete', FileClock, 'arrive', {
    file: { connection: 'inbox', path: '' },
  }),
  delay: wait('Delay', 'For a length of time', Hourglass, 'pause', { delay: '5m' }),
  calendar: wait('Wait for a time', 'Until the next time in a schedule', CalendarClock, 'until', {
    calendar: { daily: { at: '7:00 AM' } },
  }),
  records: wait('Wait for rows', 'Until a dataset, table or query has a row', Rows3, 'rows', {
    records: { dataset: '' },
  }),
  approval: wait('Approval', 'Until a person approves', UserCheck, 'approve', { approval: true }),
  callback: wait('Wait for a callback', 'Until another system posts to a signed URL', Webhook, 'callback', {
    callback: true,
  }),
};

export const waitForm: StepForm<'wait'> = {
  ...waits.delay,
  variants: Object.values(waits),
  summary: ({ delay, file, records }) => delay ?? file?.path ?? Object.values(records ?? {})[0],
  fields: {
    delay: { required: true },
    file: { widget: 'inline' },
    'file.connection': { widget: 'fileConnection' },
    path: { widget: 'template', placeholder: 'orders/{date}*.csv', hint: '* matches any name, and {date} a day.' },
    readiness: {
      label: 'It is complete',
      options: {
        unset: 'At once (default)',
        stable: 'When its size is steady',
        marker: 'When a marker is there',
        adobe: 'By its Adobe manifest',
      },
    },
    'readiness.for': { label: 'Steady for' },
    'readiness.name': { label: 'Marker', placeholder: '_SUCCESS' },
    every: { defaultValue: '30s' },
    'file.variable': { label: 'Variable for its path', placeholder: 'None' },
    as: { label: 'Give the path as', options: { path: 'A plain path', uri: 'A URI' }, defaultValue: 'path' },
    calendar: { widget: 'calendar' },
    records: {
      label: 'Look in',
      required: true,
      options: { dataset: 'A dataset', table: 'A table', query: 'A query' },
    },
    'records.connection': { widget: 'database' },
    filter: { widget: 'rowFilter', placeholder: 'Any row' },
    query: { widget: 'template' },
    approval: { widget: 'inline' },
    message: { widget: 'template', hint: 'Shown to whoever decides.' },
    'approval.dataset': { label: 'Show the changes of the dataset', placeholder: 'None' },
    callback: { widget: 'inline' },
    'callback.variable': {
      label: 'Variable for its body',
      placeholder: 'None',
      hint: 'The signed URL is in callbacks, under the name of this step.',
    },
  },
};
