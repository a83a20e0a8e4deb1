import { Workflow } from 'lucide-react';
import type { StepForm } from './step-form.ts';

export const jobForm: StepForm<'job'> = {
  family: 'flow',
  label: 'Run a job',
  about: 'Runs another job and waits for it',
  icon: Workflow,
  stem: 'job',
  initial: { type: 'job', job: '' },
  summary: ({ job }) => job,
  fields: {
    job: { widget: 'job' },
    variables: {
      label: 'Variables to pass',
      noun: 'variable',
      hint: 'Variables that the other job declares are passed too.',
    },
    'variables.*': { widget: 'expression' },
  },
};
