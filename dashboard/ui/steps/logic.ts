import { Merge } from 'lucide-react';
import type { StepForm } from './step-form.ts';

export const logicForm: StepForm<'logic'> = {
  family: 'flow',
  label: 'Join',
  about: 'Goes on after all of its inputs, or the first',
  icon: Merge,
  stem: 'join',
  initial: { type: 'logic' },
  summary: ({ logic }) => (logic === 'or' ? 'first input' : 'all inputs'),
  fields: {
    logic: {
      label: 'Go on after',
      options: { and: 'All of its inputs: AND', or: 'The first of its inputs: OR' },
      defaultValue: 'and',
    },
    onSkip: {
      label: 'If an input is skipped',
      options: { ignore: 'Go on', error: 'Fail', skip: 'Skip this step too' },
      defaultValue: 'ignore',
    },
  },
};
