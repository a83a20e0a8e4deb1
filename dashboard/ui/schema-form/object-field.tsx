import { type ReactNode, useContext } from 'react';
import { Button } from '../button.tsx';
import { FieldError } from '../forms/field-error.tsx';
import { Checkbox, Collapsible, Fields } from '../forms/fields.tsx';
import { FieldScope, useField } from '../forms/form-state.tsx';
import { humanize } from '../text/labels.ts';
import { joinPath, OverridesContext, overrideAt, type WidgetProps } from './overrides.ts';
import { SchemaField } from './schema-field.tsx';
import { type SchemaNode, toSchemaNode } from './schema-node.ts';
import { emptyValue } from './values.ts';

/** A fieldset with a legend. Without a label, the children are rendered inline among their siblings. */
export function FieldGroup({ label, hint, children }: { label: string; hint?: ReactNode; children: ReactNode }) {
  if (!label) return children;
  return (
    <fieldset className="field full group">
      <legend>{label}</legend>
      {hint && <p className="field-hint">{hint}</p>}
      <Fields>{children}</Fields>
    </fieldset>
  );
}

/** Shows the errors of the current value itself, excluding those of its fields. */
export const OwnErrors = () =>
  useField()
    .errors.filter(({ keys }) => keys.length === 0)
    .map(({ message }) => <FieldError key={message} message={message} />);

function UnknownField({ name }: { name: string }) {
  const { set } = useField(name);
  return (
    <div className="row full">
      <p className="field-error grow">
        The field <code>{name}</code> is not known here.
      </p>
      <Button onClick={() => set(undefined)}>Remove {name}</Button>
    </div>
  );
}

interface ObjectMembersProps {
  node: SchemaNode<'object'>;
  schemaPath: string;
  except?: string;
}

/** Renders the fields of the object at the current path. */
export function ObjectMembers({ node, schemaPath, except }: ObjectMembersProps) {
  const overrides = useContext(OverridesContext);
  const { value = {} } = useField<Record<string, unknown>>();
  const shown = Object.entries(node.fields).flatMap(([key, schema]) => {
    const field = { at: key, label: humanize(key), schemaPath: joinPath(schemaPath, key), node: toSchemaNode(schema) };
    const { hidden, more } = overrideAt(overrides, field.schemaPath);
    const isFixed = field.node.kind === 'choice' && field.node.values.length === 1 && !field.node.isOptional;
    // A conditionally hidden field stays visible while it has a value, so that the user can clear it.
    const isHidden = typeof hidden === 'function' ? hidden(value) && value[key] === undefined : hidden;
    const isOmitted = key === except || (schemaPath === '' && overrides.omit?.includes(key));
    return isOmitted || isFixed || isHidden ? [] : { key, more, control: <SchemaField key={key} {...field} /> };
  });
  const collapsed = shown.filter(({ more }) => more);
  return (
    <>
      <OwnErrors />
      {shown.filter(({ more }) => !more).map(({ control }) => control)}
      {collapsed.length > 0 && (
        <Collapsible label="More options" open={collapsed.some(({ key }) => value[key] !== undefined)}>
          {collapsed.map(({ control }) => control)}
        </Collapsible>
      )}
      {Object.keys(value)
        .filter((key) => !Object.hasOwn(node.fields, key) && value[key] !== undefined)
        .map((key) => (
          <UnknownField key={key} name={key} />
        ))}
    </>
  );
}

export function ObjectField({ at, label, hint, required, node, schemaPath }: WidgetProps<'object'>) {
  const { value, set, error } = useField(at);
  const members = (
    <FieldScope at={at} keepEmpty>
      <ObjectMembers {...{ node, schemaPath }} />
    </FieldScope>
  );
  if (required || !label) return <FieldGroup {...{ label, hint }}>{members}</FieldGroup>;
  const isChecked = value !== undefined;
  return (
    <>
      <Checkbox
        {...{ label, hint }}
        error={isChecked ? undefined : error}
        checked={isChecked}
        onChange={() => set(isChecked ? undefined : emptyValue(node))}
      />
      {isChecked && (
        <fieldset className="full nested" aria-label={label}>
          <Fields>{members}</Fields>
        </fieldset>
      )}
    </>
  );
}

export const TupleField = ({ at, label, hint, node, schemaPath }: WidgetProps<'tuple'>) => (
  <FieldGroup {...{ label, hint }}>
    <FieldScope at={at}>
      <OwnErrors />
      {[...node.items.keys()].map((position) => (
        <SchemaField
          key={position}
          at={position}
          label={`Part ${position + 1}`}
          schemaPath={joinPath(schemaPath, position)}
          node={toSchemaNode(node.items[position]!)}
        />
      ))}
    </FieldScope>
  </FieldGroup>
);
