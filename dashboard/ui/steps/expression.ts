import { Braces } from 'lucide-react';
import type { StepForm } from './step-form.ts';

export const expressionForm: StepForm<'expression'> = {
  family: 'flow',
  label: 'Set variables',
  about: 'Works out expressions, in order',
  icon: Braces,
  stem: 'set',
  initial: { type: 'expression', assignments: [{ variable: '', value: '' }] },
  summary: ({ assignments }) =>
    assignments.flatMap(({ variable, enabled }) => (enabled === false ? [] : variable)).join(', '),
  fields: { assignments: { widget: 'assignments' } },
};
