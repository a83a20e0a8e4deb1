import { inputSchema } from '../../../core/columns/blank.ts';
import type { ValidationIssue } from '../../../core/fault.ts';
import { sameJson } from '../../../core/json.ts';
import type { Job } from '../../../core/model/job.ts';
import { allSteps } from '../../../core/model/step.ts';
import { checkRecipe } from '../../../core/recipe/check-recipe.ts';
import { countStepsForLens, recipeInputs } from '../../../core/recipe/project-usage.ts';
import { stepLabel } from '../../../core/recipe/step-rules.ts';
import { stepWrites } from '../../../core/runs/references.ts';
import { activeLenses } from '../../../core/workflow/steps/publish.ts';
import { describeSchemaChanges } from '../catalogue/schema-guard.ts';
import { findJob, liveDefinition } from '../store/jobs.ts';
import { findProject } from '../store/projects.ts';
import type { Transaction } from '../store/transaction.ts';
import { findVersion } from '../store/versions.ts';
import { inputVersionChoice, pinnedProjectVersion } from './pins.ts';

// A deploy checks a job's projects against the data as it is today. A plain save does not, as its data may follow it.

function* activePublishes(job: Job) {
  for (const [step, path] of allSteps(job.steps)) {
    if (step.type !== 'publish' || step.skip) continue;
    const project = findProject(step.project, pinnedProjectVersion(step))?.definition;
    if (project) yield { step, path, project };
  }
}

const writesOf = (job: Job | undefined) =>
  [...allSteps(job?.steps ?? {})].flatMap(([step]) =>
    step.skip ? [] : stepWrites(step).map(({ name }) => ({ name, how: { ...step, after: undefined } })),
  );

/** Returns the datasets that the job writes in another way than the live job does. Their next columns are unknown. */
function rewrittenDatasets(tx: Transaction, name: string, job: Job) {
  const saved = findJob(tx, name);
  const live = writesOf(saved && liveDefinition(saved));
  return new Set(writesOf(job).flatMap((write) => (live.some((each) => sameJson(each, write)) ? [] : write.name)));
}

/**
 * Finds the project steps that cannot run on their inputs. If the job itself is about to write such an input in a new
 * way, which may be the very fix, that is only a warning.
 */
export function checkProjectInputs(tx: Transaction, name: string, job: Job) {
  const issues: ValidationIssue[] = [];
  const warnings: string[] = [];
  const rewritten = rewrittenDatasets(tx, name, job);
  for (const { step, path, project } of activePublishes(job)) {
    const stepCount = Math.max(0, ...activeLenses(step).map(({ lens }) => countStepsForLens(project, lens)));
    const steps = project.steps.slice(0, stepCount);
    const firstProblem = (unknown?: Set<string>) => {
      const [issue] = checkRecipe({ ...project, steps }, (dataset) => {
        const choice = inputVersionChoice(step, dataset);
        if (choice === 'latest' && unknown?.has(dataset)) return undefined;
        const version = findVersion(dataset, typeof choice === 'number' ? choice : undefined);
        return version && inputSchema(version);
      }).issues;
      const at = issue?.path[1] as number;
      return (
        issue && `The project "${step.project}" does not fit its data. ${stepLabel(steps[at]!, at)}: ${issue.message}`
      );
    };
    const today = firstProblem();
    const certain = today && firstProblem(rewritten);
    if (certain) {
      const message = `${certain} Change the project, or load data that fits it.`;
      issues.push({ path: [...path, 'project'], message });
    } else if (today)
      warnings.push(`${today} This job will load that data anew, so test it to see whether it fits then.`);
  }
  return { issues, warnings };
}

/** Finds the inputs of steps with `failOnSchemaChange` whose columns differ from those that the job has accepted. */
export function unacceptedColumns(name: string, job: Job): ValidationIssue[] {
  return [...activePublishes(job)].flatMap(({ step, path, project }) => {
    const guarded = step.failOnSchemaChange ? recipeInputs(project) : [];
    const inputs = guarded.flatMap(
      (dataset) => (inputVersionChoice(step, dataset) === 'latest' && findVersion(dataset)) || [],
    );
    return describeSchemaChanges(name, inputs).map((message) => ({ path: [...path, 'failOnSchemaChange'], message }));
  });
}
