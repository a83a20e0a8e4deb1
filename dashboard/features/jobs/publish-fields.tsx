import { Link } from '@tanstack/react-router';
import { useEffect, useState } from 'react';
import type { ExportTarget } from '../../../core/model/export.ts';
import type { Project } from '../../../core/model/project.ts';
import { recipeInputs, recipeLenses } from '../../../core/recipe/project-usage.ts';
import type { PublishedLens, PublishStep } from '../../../core/workflow/steps/publish.ts';
import { useConnections } from '../../api/connections.ts';
import { useProducingJob } from '../../api/producing-job.ts';
import { useFullList, useGet, useNames } from '../../api/queries.ts';
import { Notice } from '../../ui/feedback.tsx';
import {
  CheckField,
  Collapsible,
  labelOptions,
  Select,
  SelectField,
  TextField,
  toOptions,
} from '../../ui/forms/fields.tsx';
import { FieldScope, useField } from '../../ui/forms/form-state.tsx';
import { ListField } from '../../ui/forms/list-field.tsx';
import { TemplateText } from '../../ui/forms/template-text.tsx';
import { JobLink } from '../../ui/links.tsx';
import { LoadFields, WriteFields } from '../library/load-fields.tsx';
import { separators } from '../library/parse-fields.tsx';

function VersionField({ project }: { project: string }) {
  const { value, set, error } = useField<PublishStep['projectVersion']>('projectVersion');
  const newest = useFullList('GET /projects').data?.find(({ name }) => name === project)?.version;
  const chosen = value === 'latest' ? undefined : value;
  const numbers = [...new Set([newest, chosen])].filter((version) => version !== undefined);
  return (
    <Select<number>
      label="Project version"
      hint={
        chosen === undefined ? 'Each run takes the version that was saved last.' : 'Later saves do not affect this job.'
      }
      options={[
        [undefined, 'Always the latest'],
        ...numbers.map((version): [number, string] => [
          version,
          `Version ${version}${version === newest ? ' (the newest)' : ''}`,
        ]),
      ]}
      value={chosen}
      error={error}
      onChange={set}
    />
  );
}

function InputField({ dataset }: { dataset: string }) {
  const job = useProducingJob(dataset);
  const hint = job ? (
    <>
      Kept fresh by <JobLink name={job} />.
    </>
  ) : (
    <>
      No job feeds it.{' '}
      <Link to="/new-job" search={{ dataset }}>
        Set one up
      </Link>
      .
    </>
  );
  return (
    <SelectField
      at={['inputs', dataset]}
      label={dataset}
      hint={job === undefined ? undefined : hint}
      unset="Latest version"
      options={labelOptions({ current: 'Current version, pinned on save' })}
    />
  );
}

const formats = {
  csv: 'CSV',
  tsv: 'TSV',
  json: 'JSON',
  ndjson: 'JSON lines',
  xlsx: 'Excel',
  parquet: 'Parquet',
  arrow: 'Arrow',
};

function DestinationFields({ lens }: { lens: PublishedLens }) {
  const { value: target, set } = useField<ExportTarget>('export');
  const { names, holdsTables } = useConnections('export');
  const stem = lens.dataset ?? lens.lens;
  const choose = (connection?: string) =>
    set(
      connection
        ? { connection, ...(holdsTables(connection) ? { table: stem.replace(/\W+/g, '_') } : { path: `${stem}.csv` }) }
        : undefined,
    );
  return (
    <>
      <Select<string>
        label="Also export to"
        options={[[undefined, 'The library only'], ...toOptions(names)]}
        value={target?.connection}
        error={useField(['export', 'connection']).error}
        onChange={choose}
      />
      {target && (
        <FieldScope at="export">
          {target.table === undefined ? (
            <TemplateText at="path" label="Export path" required className="mono" />
          ) : (
            <TextField at="table" label="Table" required className="mono" />
          )}
          {target.table === undefined ? (
            <SelectField at="format" label="Format" unset="By the extension" options={labelOptions(formats)} />
          ) : (
            <WriteFields unset="Replace all rows" />
          )}
          <CheckField
            at="uniqueName"
            label="Add the run's start time to the name, so that no export overwrites another"
          />
          {target.table === undefined &&
            /^(csv|tsv|txt)$/i.test(target.format ?? target.path?.replace(/\.gz$/, '').split('.').at(-1) ?? '') && (
              <Collapsible label="Format options">
                <SelectField at="separator" label="Separator" unset="Default" options={separators} />
                <SelectField at="decimalMark" label="Decimal mark" unset="Point" options={[[',', 'Comma']]} />
                <SelectField
                  at="lineEnd"
                  label="Line ends"
                  unset="Default"
                  options={labelOptions({ lf: 'LF', crlf: 'CR LF' })}
                />
                <CheckField at="header" label="Write a header row" defaultValue />
                <CheckField at="byteOrderMark" label="Add a byte-order mark, so that Excel reads UTF-8" />
                <CheckField
                  at="exact"
                  label="Write text exactly as it is"
                  hint="Otherwise, text that a spreadsheet would run as a formula gets an apostrophe in front."
                />
              </Collapsible>
            )}
        </FieldScope>
      )}
    </>
  );
}

/** Lists the first 20 lenses (publishable outputs) of a project. One publish step may name no more than that. */
export function allLenses(project: Project): PublishedLens[] | undefined {
  const lenses = recipeLenses(project).slice(0, 20);
  return lenses.length > 0 ? lenses.map((lens) => ({ lens })) : undefined;
}

export function PublishFields({ step }: { step: PublishStep }) {
  const { set } = useField<PublishStep>();
  const projects = useNames('projects');
  const project = useGet('GET /projects/{name}', { name: step.project, enabled: projects.includes(step.project) }).data;
  const [inputs, lenses] = project ? [recipeInputs(project), recipeLenses(project)] : [[], []];
  // After the user picks a project, all its lenses are selected as soon as the project has loaded.
  const [chosen, choose] = useState<string>();
  useEffect(() => {
    if (chosen !== step.project || !project) return;
    choose(undefined);
    if (!step.lenses) set({ ...step, lenses: allLenses(project) });
  });
  const nextLens = lenses.find((name) => !step.lenses?.some(({ lens }) => lens === name)) ?? lenses[0];
  const isAllPinned =
    inputs.length > 0 &&
    inputs.every((name) => Object.entries(step.inputs ?? {}).some(([each, use]) => each === name && use !== 'latest'));
  return (
    <>
      <Select
        label="Project"
        options={toOptions(projects)}
        value={step.project || undefined}
        error={useField('project').error}
        onChange={(next) => {
          choose(next);
          set({ ...step, project: next, projectVersion: undefined, inputs: undefined, lenses: undefined });
        }}
      />
      <VersionField project={step.project} />
      <CheckField at="failOnSchemaChange" label="Fail when an input's columns change" />
      {inputs.length > 0 && <h3>Inputs</h3>}
      {inputs.map((dataset) => (
        <InputField key={dataset} dataset={dataset} />
      ))}
      {isAllPinned && <Notice tone="warn">Every input is pinned, so the job will run once and then skip.</Notice>}
      {project && <h3>Lenses</h3>}
      {project && !step.lenses?.some(({ enabled }) => enabled !== false) && (
        <Notice tone="warn">
          {nextLens
            ? 'No lens is on, so a run would end in an error.'
            : 'The project has no lens. Add a lens step where you want to publish.'}
        </Notice>
      )}
      <ListField<PublishedLens> at="lenses" noun="lens" additions={nextLens ? { Lens: { lens: nextLens } } : {}}>
        {(lens) => (
          <>
            <SelectField at="lens" label="Lens" options={toOptions(lenses)} />
            <TextField at="dataset" label="AnswerSet name" placeholder={lens.lens} />
            <DestinationFields lens={lens} />
            <CheckField at="enabled" label="Publish this lens" defaultValue />
          </>
        )}
      </ListField>
      <LoadFields />
    </>
  );
}
