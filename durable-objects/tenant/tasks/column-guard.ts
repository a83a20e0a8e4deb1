import { inputSchemaOf } from '../../../core/columns/blank.ts';
import { Fault } from '../../../core/fault.ts';
import type { Project } from '../../../core/model/project.ts';
import { activeLenses, type PublishStep } from '../../../core/model/publish-step.ts';
import type { Version } from '../../../core/model/version.ts';
import { stepsOfLens } from '../../../core/recipe/outline.ts';
import { swappedColumns } from '../../../core/recipe/swapped-columns.ts';
import { findProject } from '../catalogue/projects.ts';
import { findVersion } from '../catalogue/versions.ts';

type PublishOrigin = { project?: string; projectVersion: number; inputs: { dataset: string; version: number }[] };

const schemasOf = (inputs: Version[]) => (dataset: string) => {
  const input = inputs.find((version) => version.dataset === dataset);
  return input && inputSchemaOf(input);
};

const namesIn = (inputs: Version[]) => JSON.stringify(inputs.map(({ columns }) => columns.map(({ name }) => name)));

/** Refuses inputs that have gained a column which the same steps would read in place of one that a lookup brings. */
export function guardColumns(step: PublishStep, definition: Project, inputs: Version[]) {
  if (inputs.length === 1) return;
  for (const { lens, dataset } of activeLenses(step)) {
    const last = findVersion(dataset)?.origin as PublishOrigin | undefined;
    if (last?.project !== step.project) continue;
    const lastInputs = last.inputs.flatMap((input) => findVersion(input.dataset, input.version) ?? []);
    if (namesIn(lastInputs) === namesIn(inputs)) continue;
    if (JSON.stringify(findProject(step.project, last.projectVersion)?.definition) !== JSON.stringify(definition))
      continue;
    const project = { ...definition, steps: definition.steps.slice(0, stepsOfLens(definition, lens)) };
    const [flaw] = swappedColumns(
      { project, schemaOf: schemasOf(lastInputs) },
      { project, schemaOf: schemasOf(inputs) },
    );
    if (flaw) throw new Fault('column-swapped', `The columns of an input have changed. ${flaw.message}`);
  }
}
