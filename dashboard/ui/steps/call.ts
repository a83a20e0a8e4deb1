import { Globe } from 'lucide-react';
import type { StepForm } from './step-form.ts';

export const callForm: StepForm<'call'> = {
  family: 'outside',
  label: 'HTTP call',
  about: 'Starts work on a service and follows it',
  icon: Globe,
  stem: 'call',
  initial: { type: 'call', url: '' },
  summary: ({ url }) => url,
  fields: {
    connection: { widget: 'httpConnection' },
    url: { label: 'URL', widget: 'template' },
    method: { widget: 'method' },
    'headers.*': { widget: 'template' },
    body: {
      widget: 'jsonTemplate',
      placeholder: '{"region": "${region}"}',
      hint: 'JSON or text. ${…} puts in an expression.',
    },
    variable: { label: 'Variable for the response', placeholder: 'None' },
    poll: { label: 'Poll until the work has ended' },
    'poll.every': { label: 'Poll every' },
    backoffTo: { label: 'Back off to', placeholder: 'No backoff' },
    succeeded: { label: 'It has succeeded when', widget: 'condition', placeholder: "response.body.state = 'done'" },
    failed: { label: 'It has failed when', widget: 'condition' },
    callback: {
      label: 'Wait for a callback',
      options: { unset: 'No', true: 'Any callback', details: 'One that meets a condition' },
    },
    idempotent: { label: 'Safe to send twice (idempotent)', more: true },
    lookup: { label: 'Look it up if the first request gets no response', more: true },
    found: { label: 'It has started when', widget: 'condition' },
    log: { label: 'Fetch its log on a failure', more: true },
    cancel: { label: 'Tell the service of a cancel', more: true },
  },
};
