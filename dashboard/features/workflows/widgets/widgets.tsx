import { taskPlaceholder } from '../../../../core/workflow/steps/job.ts';
import { useConnections } from '../../../api/connections.ts';
import { useFullList, useNames } from '../../../api/queries.ts';
import { Select, SelectField, TextField, toOptions } from '../../../ui/forms/fields.tsx';
import { FieldScope, useField } from '../../../ui/forms/form-state.tsx';
import { YamlField } from '../../../ui/forms/yaml-field.tsx';
import { ObjectMembers } from '../../../ui/schema-form/object-field.tsx';
import type { Widget, WidgetProps } from '../../../ui/schema-form/overrides.ts';
import { inputProps } from '../../../ui/schema-form/scalar-fields.tsx';
import type { SchemaNode } from '../../../ui/schema-form/schema-node.ts';
import type { WidgetName } from '../../../ui/steps/step-form.ts';
import { ScheduleFields } from '../../jobs/schedule-fields.tsx';
import {
  ConditionField,
  FormulaField,
  JsonTemplateField,
  RowFilterField,
  TemplateField,
} from './expression-fields.tsx';
import { AssignmentsField, CasesField } from './row-fields.tsx';
import { ScriptField } from './script-field.tsx';

const oneOf =
  (useOptions: () => string[], none: string): Widget =>
  ({ at, label, hint, required }) => {
    const { value, set, error } = useField<string>(at);
    const options = toOptions(useOptions());
    return (
      <Select
        {...{ label, error }}
        full
        hint={options.length === 0 ? none : hint}
        options={required ? options : [[undefined, 'None'], ...options]}
        value={value || undefined}
        onChange={set}
      />
    );
  };

function JobField({ at, label }: WidgetProps) {
  const { value, set, error, path } = useField<string>(at);
  const jobs = toOptions(useNames('jobs'));
  return (
    <Select
      {...{ label, error }}
      full
      hint={jobs.length === 0 ? 'There is no live job yet.' : undefined}
      options={path[0] === 'task' ? [[taskPlaceholder, "The job with the task's name"], ...jobs] : jobs}
      value={value || undefined}
      onChange={set}
    />
  );
}

const useConnectionsOfType = (type: string) =>
  useFullList('GET /connections').data?.flatMap(({ name, definition }) => (definition.type === type ? name : [])) ?? [];

function useSources(holdTables: boolean) {
  const { names, holdsTables } = useConnections('import');
  return names.filter((name) => holdsTables(name) === holdTables);
}

const noConnectionHint = (kind: string) => `There is no ${kind} connection yet. Add one on the Connections page.`;

/** Renders an optional object's fields with no checkbox to enable them. A value of `true` becomes an object on edit. */
function InlineFields({ at, node, schemaPath }: WidgetProps) {
  const object = node.kind === 'either' ? node.options.find(({ kind }) => kind === 'object') : node;
  return (
    <FieldScope at={at} keepEmpty>
      <ObjectMembers node={object as SchemaNode<'object'>} schemaPath={schemaPath} />
    </FieldScope>
  );
}

const methods = toOptions(['GET', 'POST', 'PUT', 'PATCH', 'DELETE', 'HEAD']);

/** The controls that a step's form can name in its `fields`. */
export const widgets = {
  expression: FormulaField,
  condition: ConditionField,
  template: TemplateField,
  jsonTemplate: JsonTemplateField,
  rowFilter: RowFilterField,
  cases: CasesField,
  assignments: AssignmentsField,
  script: ScriptField,
  inline: InlineFields,
  job: JobField,
  httpConnection: oneOf(() => useConnectionsOfType('http'), 'An HTTP connection would keep secrets out of the job.'),
  qlikConnection: oneOf(() => useConnectionsOfType('qlik'), noConnectionHint('Qlik')),
  fileConnection: oneOf(() => useSources(false), noConnectionHint('file')),
  database: oneOf(() => useSources(true), noConnectionHint('database')),
  // The dataset need not exist yet, so existing names are only suggested.
  dataset: (props) => <TextField {...inputProps(props)} full suggestions={useNames('datasets')} />,
  lines: (props) => <TextField {...inputProps(props)} full lines={6} className="mono tabular" />,
  yaml: ({ at, label }) => <YamlField {...{ at, label }} />,
  calendar: ({ at }) => (
    <FieldScope at={at}>
      <ScheduleFields />
    </FieldScope>
  ),
  method: ({ at, label, schemaPath }) => (
    <SelectField
      {...{ at, label }}
      options={methods}
      unset={schemaPath.endsWith('cancel.method') ? 'POST (default)' : 'GET, or POST with a body (default)'}
      full
    />
  ),
} satisfies Record<WidgetName, Widget>;
