import { Database } from 'lucide-react';
import type { StepForm } from './step-form.ts';

export const importForm: StepForm<'import'> = {
  family: 'data',
  label: 'Import',
  about: 'Loads files or a table into a dataset',
  icon: Database,
  stem: 'load',
  initial: { type: 'import', dataset: '', from: { connection: 'inbox' } },
  summary: ({ dataset }) => dataset,
  fields: {
    from: { label: 'Read from a connection' },
    'from.path': { widget: 'template' },
    'from.query': { widget: 'template' },
    stream: { label: 'Load what is sent to it' },
    parse: { label: 'Parse options' },
    'stream.every': { label: 'Commit every' },
  },
};
