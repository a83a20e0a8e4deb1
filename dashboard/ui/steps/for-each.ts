import { Repeat } from 'lucide-react';
import { pluralize } from '../text/numbers.ts';
import type { StepForm } from './step-form.ts';

export const forEachForm: StepForm<'for-each'> = {
  family: 'flow',
  label: 'For each',
  about: 'Repeats steps for each item of a list',
  icon: Repeat,
  stem: 'each',
  initial: { type: 'for-each', items: '', variable: 'item', steps: {} },
  summary: ({ variable, items }) =>
    items && `${variable} in ${Array.isArray(items) ? pluralize(items.length, 'item') : items}`,
  fields: {
    items: {
      options: { text: 'An expression', list: 'A list' },
      noun: 'item',
      alternatives: { text: 'expression' },
      placeholder: "list('north', 'south')",
    },
    variable: { label: 'Variable for the item' },
    concurrency: { label: 'Items at once', defaultValue: 1 },
  },
};
