import type { Feed, Lineage } from '../../../core/api/responses/datasets.ts';
import { allSteps } from '../../../core/model/step.ts';
import { recipeInputs } from '../../../core/recipe/project-usage.ts';
import { stepReferences, stepWrites } from '../../../core/runs/references.ts';
import { jobsRefreshing } from '../jobs/dependencies.ts';
import { getJob, liveDefinition } from '../store/jobs.ts';
import { findProject } from '../store/projects.ts';
import type { Transaction } from '../store/transaction.ts';
import { findReferrers, jobNamesThat } from '../store/uses.ts';
import { datasetRows, findVersion, getVersion } from '../store/versions.ts';

const maxLinks = 500;

function jobFeeds(tx: Transaction, job: string): Feed[] {
  return [...allSteps(liveDefinition(getJob(tx, job)).steps)].flatMap(([step, path]): Feed[] => {
    const place = { job, step: path.at(-1)! };
    if (step.type === 'import') {
      const source = step.from ?? datasetRows.get({ name: step.sourceOf ?? step.dataset })?.settings.manual?.from;
      return [{ ...place, to: step.dataset, source, inputs: [] }];
    }
    const project = step.type === 'publish' ? step.project : undefined;
    const inputs = project
      ? recipeInputs(findProject(project)!.definition)
      : stepReferences(step).flatMap(({ noun, name, role }) => (noun === 'dataset' && role === 'reads' ? name : []));
    return stepWrites(step).map(({ name }) => ({ ...place, to: name, project, inputs }));
  });
}

function traceFeeds(tx: Transaction, dataset: string, role: 'writes' | 'reads'): Feed[] {
  const found = new Map<string, Feed>();
  const reached = new Set([dataset]);
  for (const name of reached) {
    if (found.size >= maxLinks) break;
    const jobs = role === 'writes' ? jobsRefreshing(tx, name) : jobNamesThat(role, 'dataset', name);
    for (const feed of jobs.flatMap((job) => jobFeeds(tx, job))) {
      if (role === 'writes' ? feed.to !== name : !feed.inputs.includes(name)) continue;
      found.set(JSON.stringify(feed), feed);
      for (const next of role === 'writes' ? feed.inputs : [feed.to]) reached.add(next);
    }
  }
  return [...found.values()];
}

function jobsRepeatingImport(tx: Transaction, dataset: string): string[] {
  const jobs = new Set([...jobNamesThat('writes', 'dataset', dataset), ...jobNamesThat('uses', 'dataset', dataset)]);
  return [...jobs].filter((job) =>
    [...allSteps(liveDefinition(getJob(tx, job)).steps)].some(
      ([step]) => step.type === 'import' && !step.from && !step.stream && (step.sourceOf ?? step.dataset) === dataset,
    ),
  );
}

const projectsReading = (dataset: string) => [
  ...new Set(findReferrers('dataset', dataset).flatMap((use) => (use.userNoun === 'project' ? use.userName : []))),
];

export function datasetLineage(tx: Transaction, dataset: string, version?: number): Lineage {
  const start = getVersion(dataset, version);
  const trace = new Map<string, Lineage['trace'][number]>([
    [`${dataset}/${start.version}`, { dataset, version: start.version }],
  ]);
  for (const entry of trace.values()) {
    const found = findVersion(entry.dataset, entry.version);
    // A dataset that was deleted and created again reuses version numbers.
    if (!found || found.createdAt > start.createdAt) continue;
    Object.assign(entry, { runId: found.runId, origin: found.origin });
    for (const input of (found.origin.inputs ?? []) as { dataset: string; version: number }[]) {
      const key = `${input.dataset}/${input.version}`;
      if (!trace.has(key) && trace.size < maxLinks) trace.set(key, { ...input });
    }
  }
  return {
    trace: [...trace.values()],
    upstream: traceFeeds(tx, dataset, 'writes'),
    downstream: traceFeeds(tx, dataset, 'reads'),
    projects: projectsReading(dataset),
    repeatedBy: jobsRepeatingImport(tx, dataset),
  };
}
