import { OctagonX } from 'lucide-react';
import type { StepForm } from './step-form.ts';

export const breakForm: StepForm<'break'> = {
  family: 'flow',
  label: 'Break',
  about: 'Ends a loop, or interrupts waits',
  icon: OctagonX,
  stem: 'stop',
  initial: { type: 'break' },
  summary: () => undefined,
  fields: {
    interruptWaits: { label: 'Interrupt open waits', hint: 'Those of its loop, or outside a loop those of the run.' },
  },
};
