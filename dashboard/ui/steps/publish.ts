import { Sparkles } from 'lucide-react';
import type { StepForm } from './step-form.ts';

// A publish step runs a project, and stores each chosen lens (a named output of the project) as a dataset.
export const publishForm: StepForm<'publish'> = {
  family: 'data',
  label: 'Publish',
  about: 'Runs a project and publishes its lenses',
  icon: Sparkles,
  stem: 'publish',
  initial: { type: 'publish', project: '' },
  summary: ({ project }) => project,
  fields: {
    lenses: { noun: 'lens' },
    enabled: { defaultValue: true },
    header: { defaultValue: true },
    'export.path': { widget: 'template' },
  },
};
