import { typeName } from '../core/expression/value.ts';
import type { Step } from '../core/model/step.ts';
import { statusFields, writtenFields } from '../core/workflow/result-fields.ts';
import { fieldDescription, fieldType } from '../core/workflow/result-types.ts';
import { type Fields, resultFields } from '../core/workflow/step-results.ts';

const join: Step = { type: 'logic' };

/** A step of each kind that has results of its own, by the heading of its section. */
const examples: Record<string, Step> = {
  '`import`': { type: 'import', dataset: 'a' },
  '`import` with `stream`': { type: 'import', dataset: 'a', stream: {} },
  '`publish`': { type: 'publish', project: 'a' },
  '`branch`': { type: 'branch', conditions: [] },
  '`for-each` and `while`': { type: 'while', when: true, steps: {} },
  '`chain`': { type: 'chain', task: join },
  '`job`': { type: 'job', job: 'a' },
  '`call`': { type: 'call', url: 'a' },
  '`qlik-reload`': { type: 'qlik-reload', connection: 'a', app: 'a' },
  '`wait` for a `file`': { type: 'wait', file: { connection: 'a', path: 'a' } },
  '`wait` for `records` in a dataset': { type: 'wait', records: { dataset: 'a' } },
  '`wait` for an `approval` of a dataset': { type: 'wait', approval: { dataset: 'a' } },
  '`wait` for a `callback`': { type: 'wait', callback: true },
};

const shared = new Set<unknown>(Object.values({ ...statusFields.shape, ...writtenFields.shape }));

function section(heading: string, fields: [string, Fields[string]][]): string {
  const rows = fields.map(
    ([name, schema]) => `| \`${name}\` | ${typeName(fieldType(schema, name))} | ${fieldDescription(schema)} |`,
  );
  return [`## ${heading}`, '', '| Result | Type | Meaning |', '|---|---|---|', ...rows].join('\n');
}

const ownFields = (step: Step) => Object.entries(resultFields(step)).filter(([, schema]) => !shared.has(schema));

export const resultReference = () => `<!-- Generated from core/workflow/steps by: npm run references -->

# Step results

A formula reads a result of an earlier step as \`steps.NAME.RESULT\`. [Workflows](workflows.md#step-results) says which steps it can read,
and what a step that did not run gives.

${[
  section('Every step', Object.entries(statusFields.shape)),
  section('An `import`, a `publish`, and a `script` that writes datasets', Object.entries(writtenFields.shape)),
  ...Object.entries(examples).map(([heading, step]) => section(heading, ownFields(step))),
].join('\n\n')}
`;
