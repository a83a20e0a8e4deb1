import { Fault, notFound } from '../../../core/fault.ts';
import type { Project } from '../../../core/model/project.ts';
import type { Version } from '../../../core/model/version.ts';
import { projects, projectVersions } from '../tables/catalogue.ts';
import { rowStore } from './database.ts';
import type { Transaction } from './transaction.ts';

export const projectRows = rowStore(projects, 'name');

export const versionRows = rowStore(projectVersions, 'project', 'version');

export interface ProjectVersion {
  version: number;
  definition: Project;
}

/** Returns the given version of a project, or else the one that was saved last. */
export function findProject(
  project: string,
  version = projectRows.get({ name: project })?.saved,
): ProjectVersion | undefined {
  const record = version === undefined ? undefined : versionRows.get({ project, version })?.record;
  if (!record) return undefined;
  return {
    version: version!,
    definition: 'definition' in record ? record.definition : findProject(project, record.stepsOf)!.definition,
  };
}

export function getProject(project: string, version?: number): ProjectVersion {
  const found = findProject(project, version);
  if (found) return found;
  if (!findProject(project)) throw notFound('project', project);
  throw new Fault('not-found', `The project "${project}" has no version ${version}.`, { status: 404 });
}

/** Who saved a version, if that was recorded. */
export function versionSaver(project: string, version: number) {
  const record = versionRows.get({ project, version })?.record;
  return record && 'savedBy' in record ? record.savedBy : undefined;
}

/** Adds a project version that records which inputs a run used. The editor still shows the last saved version. */
export function recordProjectRun(
  tx: Transaction,
  project: string,
  stepsOf: number,
  runId: string,
  used: Version[],
): number | undefined {
  const row = projectRows.get({ name: project });
  if (!row) return undefined;
  const version = row.latest + 1;
  const inputs = used.map((input): [string, number] => [input.dataset, input.version]);
  versionRows.put({ project, version, createdAt: tx.now, record: { stepsOf, runId, inputs } });
  projectRows.put({ ...row, latest: version });
  return version;
}
