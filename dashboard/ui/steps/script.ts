import { Code } from 'lucide-react';
import type { StepForm } from './step-form.ts';

export const scriptForm: StepForm<'script'> = {
  family: 'outside',
  label: 'Script',
  about: 'Runs your JavaScript',
  icon: Code,
  stem: 'script',
  initial: {
    type: 'script',
    code: 'export default async ({ params, variables, log, data }) => {\n  return {};\n};\n',
  },
  summary: () => undefined,
  fields: {
    code: { widget: 'script', hint: 'What it returns becomes variables. Esc, then Tab leaves the editor.' },
    reads: { label: 'Datasets that it reads', noun: 'dataset to read' },
    'reads.*': { label: 'Dataset', widget: 'dataset' },
    writes: { label: 'Datasets that it writes', noun: 'dataset to write' },
    'writes.*': {
      label: 'Dataset',
      options: { text: 'By name', details: 'With load rules' },
      alternatives: { text: 'dataset' },
    },
    hosts: { label: 'Hosts that it may reach', noun: 'host' },
    'hosts.*': { placeholder: 'api.example.com' },
    maxCpu: { label: 'CPU time limit', defaultValue: '30s' },
  },
};
