import { GitFork } from 'lucide-react';
import type { StepForm } from './step-form.ts';

export const branchForm: StepForm<'branch'> = {
  family: 'flow',
  label: 'Branch',
  about: 'Takes the first case whose condition is true',
  icon: GitFork,
  stem: 'branch',
  initial: {
    type: 'branch',
    conditions: [
      { tag: 'Yes', when: '' },
      { tag: 'Otherwise', when: true },
    ],
  },
  summary: () => undefined,
  fields: { conditions: { widget: 'cases' } },
};
