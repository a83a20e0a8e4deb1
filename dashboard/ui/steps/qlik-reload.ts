import { ChartColumn } from 'lucide-react';
import type { StepForm } from './step-form.ts';

export const qlikReloadForm: StepForm<'qlik-reload'> = {
  family: 'outside',
  label: 'Qlik reload',
  about: 'Reloads an app in Qlik Cloud',
  icon: ChartColumn,
  stem: 'reload',
  initial: { type: 'qlik-reload', connection: '', app: '' },
  summary: ({ app }) => app,
  fields: {
    connection: { widget: 'qlikConnection' },
    app: { label: 'App id', widget: 'template' },
    weight: { placeholder: '1 to 10' },
    partial: { label: 'Partial reload' },
    'variables.*': { widget: 'template' },
    every: { placeholder: '2s, growing to 1m' },
  },
};
