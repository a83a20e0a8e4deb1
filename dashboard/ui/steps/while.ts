import { Repeat2 } from 'lucide-react';
import type { StepForm } from './step-form.ts';

export const whileForm: StepForm<'while'> = {
  family: 'flow',
  label: 'While',
  about: 'Repeats steps while a condition holds',
  icon: Repeat2,
  stem: 'repeat',
  initial: { type: 'while', when: '', steps: {} },
  summary: ({ when }) => String(when ?? ''),
  fields: {
    when: { label: 'Repeat while', widget: 'condition' },
    maxIterations: { label: 'Maximum iterations', placeholder: 'No limit of its own' },
  },
};
