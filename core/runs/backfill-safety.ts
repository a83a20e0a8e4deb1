import { Fault } from '../fault.ts';
import { effectiveMode, matchesByIdentifiers } from '../model/load-rules.ts';
import type { PerimeterPreference } from '../model/perimeter.ts';
import type { Project } from '../model/project.ts';
import type { Step } from '../model/step.ts';
import { hasDatePlaceholder } from '../path-pattern.ts';
import { countStepsForLens, recipeReads } from '../recipe/project-usage.ts';
import { activeLenses, type PublishStep } from '../workflow/steps/publish.ts';
import { stepExports, stepWrites } from './references.ts';

/** A step that a backfill would run once for each date range, with its effective perimeter (row filter). */
export interface BackfilledStep {
  name: string;
  step: Step;
  perimeter?: PerimeterPreference | null;
}

/** A dataset that a step of a backfill writes. */
export interface BackfilledWrite {
  step: string;
  isImport: boolean;
  dataset: string;
  /** Whether the step appends its rows even if the dataset already has rows for those days. */
  appends: boolean;
  dateColumn?: string;
}

type FindProject = (step: PublishStep) => Project;

const doubledRowsFault = (message: string) => new Fault('would-double-rows', message);

/** Returns the datasets that a step writes. Whether a publish uses the date range depends on its project's steps. */
function rangeWrites({ name, step }: BackfilledStep, findProject: FindProject) {
  for (const { dataset, target } of stepExports(step)) {
    if (target.write !== 'insert-all' || target.uniqueName) continue;
    throw doubledRowsFault(
      `The step "${name}" adds all of "${dataset}" to the table "${target.table}", so each run of a backfill would add the same rows again. Give the export the strategy upsert, or let it replace the table.`,
    );
  }
  if (step.type !== 'publish') return stepWrites(step);
  const project = findProject(step);
  return activeLenses(step).map(({ lens, dataset, rules }) => {
    const { variables } = recipeReads({ ...project, steps: project.steps.slice(0, countStepsForLens(project, lens)) });
    return { name: dataset, rules, ignoresRange: !variables.includes('dateRange') };
  });
}

/** Returns the datasets that a backfill writes. Throws if running one range after another would lose or double rows. */
export function backfilledWrites(steps: BackfilledStep[], findProject: FindProject): BackfilledWrite[] {
  return steps.flatMap((each) =>
    rangeWrites(each, findProject).map(({ name: dataset, rules, ignoresRange }) => {
      const { name, step, perimeter } = each;
      const mode = effectiveMode(rules);
      const rangeColumn = perimeter && 'dateRange' in perimeter ? perimeter.column : undefined;
      const hasPathDays = step.type === 'import' && hasDatePlaceholder(step.from?.path ?? '');
      const dateColumn = rules.dateColumn ?? (hasPathDays ? undefined : rangeColumn);
      if (mode === 'drop-and-replace' && !rangeColumn && (!ignoresRange || dateColumn !== undefined)) {
        const advice = `Use replace-date-range${dateColumn === undefined && step.type !== 'import' ? ', with a dateColumn' : ''}.`;
        const message = `The step "${name}" drops and replaces "${dataset}", so each day would erase the others. ${advice}`;
        throw new Fault('would-drop-data', message);
      }
      const appends = mode === 'keep' && !matchesByIdentifiers(rules.write);
      if (appends && dateColumn === undefined && !hasPathDays) {
        throw doubledRowsFault(
          `The step "${name}" keeps the rows of "${dataset}" and cannot tell their days, so each run of a backfill would add the same rows again. Use replace-date-range with a dateColumn, or the strategy upsert.`,
        );
      }
      return { step: name, isImport: step.type === 'import', dataset, appends, dateColumn };
    }),
  );
}

/**
 * Returns the paths that a backfill's imports read, if a listing of them tells which days have nothing to load. It does
 * not if another step may fetch or wait for the files, or if a file's path does not give the day of its rows.
 */
export function datedSources(steps: BackfilledStep[]): { connection: string; path: string }[] {
  const exportedTo = new Set(steps.flatMap(({ step }) => stepExports(step).map(({ target }) => target.connection)));
  const sources = [];
  for (const { step } of steps) {
    if (step.type === 'publish') continue;
    if (step.type !== 'import' || !step.from || step.dateColumn !== undefined) return [];
    const { connection, path = '' } = step.from;
    if (!hasDatePlaceholder(path) || path.includes('${') || exportedTo.has(connection)) return [];
    sources.push({ connection, path });
  }
  return sources;
}

export const dayAlreadyLoadedFault = ({ step, dataset }: BackfilledWrite, day: string) =>
  doubledRowsFault(
    `"${dataset}" has rows on ${day}, and the step "${step}" would add them again, because its mode is keep. Use replace-date-range, or leave that day out.`,
  );
