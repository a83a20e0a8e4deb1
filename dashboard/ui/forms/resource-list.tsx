import type { UseQueryResult } from '@tanstack/react-query';
import { type LucideIcon, Plus, Trash2 } from 'lucide-react';
import { type ReactNode, useEffect, useEffectEvent } from 'react';
import type { Role } from '../../../core/model/access.ts';
import { api, createOnly, type Item, readTagged } from '../../api/client.ts';
import type { Listed } from '../../api/response-types.ts';
import { Button, IconButton } from '../button.tsx';
import { showDialog } from '../dialog.tsx';
import { Empty } from '../feedback.tsx';
import { useUrlParams } from '../filters.tsx';
import { QueryTable } from '../query-table.tsx';
import { useHasRole } from '../roles.tsx';
import { type Column, RowButton } from '../table.tsx';
import { useAction } from '../use-action.ts';
import { confirmDeletion, type Deletion } from './delete-resource.tsx';
import { Fields, TextField } from './fields.tsx';
import { FormDialog, type Submission } from './form-dialog.tsx';
import { FieldScope } from './form-state.tsx';
import { FormOrYaml } from './yaml-field.tsx';

type EditableCollection = 'connections' | 'events' | 'environments' | 'calendars' | 'service-accounts';
export type ListedDefinition = Item<`GET /${EditableCollection}`>;

/** Describes a collection of named definitions, such as calendars: how to list them and how to edit one. */
export interface ResourceType<Row extends ListedDefinition> {
  collection: EditableCollection;
  useList(): UseQueryResult<Row[]>;
  noun: string;
  icon: LucideIcon;
  minRole: Role;
  /** A sentence or two for the user on what this resource is for. */
  about: string;
  /** A sentence for the user on what deleting one destroys. */
  whenDeleted: string;
  findCasualties?: Deletion['findCasualties'];
  initial: Row['definition'];
  /** Defaults for fields that the API requires even when the form leaves them empty. */
  required?: Partial<Row['definition']>;
  columns: Column<Row>[];
  Form(): ReactNode;
  /** Extra content for the footer of the edit dialog. */
  aside?: ReactNode;
}

function edit<Row extends ListedDefinition>(
  { collection, noun, initial, required, Form, aside }: ResourceType<Row>,
  existing?: Row,
) {
  async function save({ name, definition }: Listed<Row['definition']>, { headers }: Submission) {
    const body = { ...required, ...definition };
    await api.call(`PUT /${collection}/{name}`, { name, body, headers: existing ? headers : createOnly });
  }
  const stored = existing && {
    what: noun,
    canRecreate: true,
    read: () =>
      readTagged(`GET /${collection}/{name}`, { name: existing.name }, (definition) => ({ ...existing, definition })),
  };
  showDialog(
    <FormDialog<Listed<Row['definition']>>
      title={existing ? `Edit ${existing.name}` : `New ${noun}`}
      size="medium"
      initial={existing ?? { name: '', definition: initial }}
      stored={stored}
      errorsUnder={['definition']}
      submitLabel={existing ? 'Save' : 'Create'}
      aside={aside}
      onSubmit={save}
    >
      {!existing && <TextField at="name" label="Name" required />}
      <FieldScope at="definition">
        <FormOrYaml>
          <Fields>
            <Form />
            <TextField at="description" label="Description" placeholder="Optional" full />
          </Fields>
        </FormOrYaml>
      </FieldScope>
    </FormDialog>,
  );
}

export const NewButton = <Row extends ListedDefinition>({ resource }: { resource: ResourceType<Row> }) => (
  <Button tone="primary" icon={Plus} minRole={resource.minRole} onClick={() => edit(resource)}>
    New {resource.noun}
  </Button>
);

export function ResourceList<Row extends ListedDefinition>({ resource }: { resource: ResourceType<Row> }) {
  const { collection, noun, icon, about, columns } = resource;
  const canEdit = useHasRole(resource.minRole);
  const list = resource.useList();
  // A link opens one definition by giving its name as `open`.
  const [{ open }, setParams] = useUrlParams();
  const isLinked = canEdit && list.data?.some(({ name }) => name === open);
  const openLinked = useEffectEvent(() => {
    setParams({ open: undefined });
    edit(
      resource,
      list.data!.find(({ name }) => name === open),
    );
  });
  useEffect(() => {
    if (isLinked) openLinked();
  }, [isLinked]);
  const confirmRemoval = useAction((name: string) =>
    confirmDeletion({
      ...{ name, consequence: resource.whenDeleted, findCasualties: resource.findCasualties },
      remove: () => api.call(`DELETE /${collection}/{name}`, { name }),
    }),
  );
  return (
    <QueryTable
      query={list}
      empty={
        <Empty icon={icon} title={`No ${noun}s yet`}>
          {about}
        </Empty>
      }
      header={<p className="muted">{about}</p>}
      label={`${noun}s`}
      getKey={({ name }) => name}
      columns={[
        {
          head: 'Name',
          className: 'grow half',
          cell: (row) => (
            <>
              {canEdit ? <RowButton onClick={() => edit(resource, row)}>{row.name}</RowButton> : <b>{row.name}</b>}
              <div className="subtitle">{row.definition.description}</div>
            </>
          ),
        },
        ...columns,
      ]}
      actions={({ name }) => (
        <IconButton
          icon={Trash2}
          minRole={resource.minRole}
          label={`Delete ${name}`}
          busy={confirmRemoval.isPending && confirmRemoval.variables === name}
          onClick={() => confirmRemoval.mutate(name)}
        />
      )}
    />
  );
}
