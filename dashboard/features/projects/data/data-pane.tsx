import { CircleAlert, LoaderCircle, X } from 'lucide-react';
import { useMemo, useState } from 'react';
import type { ProjectPreview } from '../../../../core/api/responses/projects.ts';
import type { Field, Schema } from '../../../../core/columns/column.ts';
import { maxSampleRows } from '../../../../core/model/preview.ts';
import { api } from '../../../api/client.ts';
import { Button } from '../../../ui/button.tsx';
import { ColumnName } from '../../../ui/data/cells.tsx';
import { Grid, type RowSource } from '../../../ui/data/grid.tsx';
import { Empty, Skeleton } from '../../../ui/feedback.tsx';
import { ServerMessage } from '../../../ui/links.tsx';
import { formatCount, pluralize } from '../../../ui/text/numbers.ts';
import {
  type Facet,
  type FacetValue,
  facetsCondition,
  negateCondition,
  toggleFacetValue,
} from '../model/conditions.ts';
import type { Step } from '../model/definition.ts';
import { type Preview, usePointPreview, withSteps } from '../model/preview.ts';
import type { AddStepHandler } from '../model/step-kinds.ts';
import { ColumnDistribution } from './column-distribution.tsx';
import { ColumnMenu } from './column-menu.tsx';
import { ColumnPanel } from './column-panel.tsx';

interface Props {
  preview: Preview;
  selected: number;
  step?: Step;
  /** The input columns of the selected step. */
  before?: Schema;
  /** The number of the first invalid step, if it is the selected step or an earlier one. */
  invalidStep?: number;
  /** True if the selected step is invalid, and the grid still shows that step's last valid result. */
  showsLastValid: boolean;
  fullSample: boolean;
  setFullSample(fullSample: boolean): void;
  add?: AddStepHandler;
  showStep(number: number): void;
}

const headHeight = 98;

/** Returns the columns that a step adds. If the step adds none, returns the columns that its settings name. */
function affectedColumns(step: Step | undefined, before: Schema | undefined, after: Schema): string[] {
  if (!step || step.muted || !before || step.type === 'select') return [];
  const known = new Set(before.map(({ name }) => name));
  const added = after.map(({ name }) => name).filter((name) => !known.has(name));
  return added.length > 0 ? added : [step.column, step.columns].flat().filter((name) => typeof name === 'string');
}

interface SamplingProps {
  data: ProjectPreview;
  fullSample: boolean;
  setFullSample(fullSample: boolean): void;
}

function SampleSizeNote({ data: { sampled, inputs }, fullSample, setFullSample }: SamplingProps) {
  const input = inputs.find(({ rowsUsed }) => rowsUsed !== undefined);
  if (!sampled && !fullSample) return null;
  return (
    <span className="muted">
      {input
        ? `A sample: ${formatCount(input.rowsUsed!)} of ${pluralize(input.rowCount, 'row')} of ${input.dataset}.`
        : 'From all rows.'}{' '}
      <button type="button" className="link" onClick={() => setFullSample(!fullSample)}>
        {fullSample ? 'Use a small sample' : input!.rowCount > maxSampleRows ? 'Use more' : 'Use all'}
      </button>
    </span>
  );
}

interface FacetBarProps {
  facets: Facet[];
  setFacets(facets: Facet[]): void;
  add?: AddStepHandler;
}

function FacetBar({ facets, setFacets, add }: FacetBarProps) {
  function keep(condition: string) {
    setFacets([]);
    add!('filter', { keep: condition });
  }
  return (
    <section className="row facet-bar" aria-label="Picked values">
      <div className="row grow">
        {facets.map(({ field, selectedValues }, at) => (
          <span key={field.name} className="chip">
            <span className="clip">
              <b>{field.name}</b> {selectedValues.map(({ label }) => label).join(', ')}
            </span>
            <button
              type="button"
              aria-label={`Stop picking by ${field.name}`}
              onClick={() => setFacets(facets.toSpliced(at, 1))}
            >
              <X />
            </button>
          </span>
        ))}
      </div>
      {add && (
        <>
          <Button onClick={() => keep(facetsCondition(facets))}>Keep these rows</Button>
          <Button onClick={() => keep(negateCondition(facetsCondition(facets)))}>Remove these rows</Button>
        </>
      )}
    </section>
  );
}

/** Previews the selected step's output. Clicking values (facets) filters the view, and can then add a filter step. */
export function DataPane({
  preview,
  selected,
  step,
  before,
  invalidStep,
  showsLastValid,
  fullSample,
  setFullSample,
  add,
  showStep,
}: Props) {
  const unfiltered = preview.data;
  const [facetState, setFacetState] = useState({ selected, picked: [] as Facet[] });
  if (facetState.selected !== selected) setFacetState({ selected, picked: [] });
  const setFacets = (picked: Facet[]) => setFacetState({ selected, picked });
  const [openColumn, setOpenColumn] = useState<string>();
  const facets = facetState.picked.filter(({ field }) =>
    unfiltered?.columns.some(({ name, type }) => name === field.name && type === field.type),
  );
  const isFiltered = facets.length > 0 && preview.isCurrent;
  const filtered = usePointPreview(withSteps(preview.point, [{ type: 'filter', keep: facetsCondition(facets) }]), {
    enabled: isFiltered,
    profile: false,
  });
  const data = isFiltered && filtered.isCurrent ? filtered.data : unfiltered;
  const error = preview.error ?? (isFiltered ? filtered.error : null);
  const isBusy = !error && (!preview.isCurrent || (isFiltered && !filtered.isCurrent));

  const source = useMemo(
    (): RowSource | undefined =>
      data && {
        name: 'Preview',
        columns: data.columns,
        rowCount: data.rowCount,
        key: [data.request.key],
        fetch: (offset, limit, signal) =>
          api.call('POST /previews/project', { body: { ...data.request.body, offset, limit, profile: false }, signal }),
      },
    [data],
  );
  const affectedJson = JSON.stringify(
    unfiltered &&
      (invalidStep === undefined || showsLastValid) &&
      unfiltered.request.body.project.steps.length === selected
      ? affectedColumns(step, before, unfiltered.columns)
      : [],
  );
  const highlighted = useMemo((): string[] => JSON.parse(affectedJson), [affectedJson]);
  const facetPropsFor = ({ name, type, scale }: Field) => ({
    selectedValues: facets.find(({ field }) => field.name === name)?.selectedValues ?? [],
    toggle: (value: FacetValue) => setFacets(toggleFacetValue(facets, { name, type, scale }, value)),
  });
  const findProfile = (column: string | undefined) => unfiltered?.profiles?.find(({ name }) => name === column);
  function head(field: Field) {
    const profile = findProfile(field.name);
    return (
      <>
        <div className="column-title">
          <button
            type="button"
            aria-expanded={openColumn === field.name}
            onClick={() => setOpenColumn(openColumn === field.name ? undefined : field.name)}
          >
            <ColumnName field={field} />
          </button>
          {add && <ColumnMenu {...{ field, add }} showValues={() => setOpenColumn(field.name)} />}
        </div>
        {profile && (
          <ColumnDistribution profile={profile} rowCount={unfiltered!.profiledRows!} {...facetPropsFor(field)} />
        )}
      </>
    );
  }
  const openedProfile = findProfile(openColumn);
  return (
    <div className="data-pane" aria-busy={isBusy || undefined}>
      <div className="panel-head">
        <p className="line" role="status">
          {data && !error && (
            <span className="clip muted">
              <b>
                {!data.rowCountIsExact && 'Over '}
                {data === unfiltered ? pluralize(data.rowCount, 'row') : `${formatCount(data.rowCount)} picked`}
              </b>
              {data !== unfiltered && ` of ${pluralize(unfiltered!.rowCount, 'row')}`} ·{' '}
              {pluralize(data.columns.length, 'column')}
            </span>
          )}
          {isBusy && <LoaderCircle className="spin delayed" />}
        </p>
        {unfiltered && <SampleSizeNote data={unfiltered} {...{ fullSample, setFullSample }} />}
      </div>
      {invalidStep !== undefined && invalidStep > 0 && (
        <p className="stale-note" data-tone="warn">
          {showsLastValid
            ? `These are the rows from when step ${invalidStep} last worked.`
            : `These are the rows before step ${invalidStep}, which does not work yet.`}{' '}
          {invalidStep !== selected && (
            <button type="button" className="link" onClick={() => showStep(invalidStep)}>
              Go to it
            </button>
          )}
        </p>
      )}
      {facets.length > 0 && <FacetBar {...{ facets, setFacets, add }} />}
      <div className="data-body">
        {error ? (
          <Empty
            icon={CircleAlert}
            title="There is no preview"
            action={
              <>
                <Button onClick={() => (preview.error ? preview : filtered).refetch()}>Try again</Button>
                <Button onClick={() => setFullSample(!fullSample)}>
                  {fullSample ? 'Use a small sample' : 'Use all'}
                </Button>
              </>
            }
          >
            <ServerMessage text={error.message} />
          </Empty>
        ) : source ? (
          <>
            <Grid
              {...{ source, highlighted }}
              firstRows={data!.rows}
              head={{ height: headHeight, minWidth: 144, show: head }}
            />
            {source.rowCount === 0 && <p className="no-rows">No rows are left here.</p>}
            {openedProfile && (
              <ColumnPanel
                key={openColumn}
                profile={openedProfile}
                rowCount={unfiltered!.profiledRows!}
                point={{ ...preview.point, project: unfiltered!.request.body.project }}
                close={() => setOpenColumn(undefined)}
                {...facetPropsFor(openedProfile)}
              />
            )}
          </>
        ) : (
          <Skeleton />
        )}
      </div>
    </div>
  );
}
