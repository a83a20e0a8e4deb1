import { and, desc, eq, lt, sql } from 'drizzle-orm';
import { invalidDefinition } from '../../../core/fault.ts';
import type { Project } from '../../../core/model/project.ts';
import type { PageRequest } from '../../../core/page.ts';
import { checkNameSwaps } from '../../../core/recipe/check-name-swaps.ts';
import { checkRecipe } from '../../../core/recipe/check-recipe.ts';
import { recipeInputs } from '../../../core/recipe/project-usage.ts';
import { refreshProjectUses } from '../jobs/pins.ts';
import { rejectProjectCycles } from '../jobs/publish-cycles.ts';
import { db, pager } from '../store/database.ts';
import { findProject, getProject, projectRows, versionRows } from '../store/projects.ts';
import type { Transaction } from '../store/transaction.ts';
import { recordUses, rejectIfUsed, type Use } from '../store/uses.ts';
import { latestSchema } from '../store/versions.ts';
import { projects, projectVersions } from '../tables/catalogue.ts';

/** Rejects an edit that makes later steps read a different column. Restoring an earlier version is allowed. */
function rejectSwappedColumns(name: string, before: Project, definition: Project) {
  const schemaOf = latestSchema;
  const issues = checkNameSwaps({ project: before, schemaOf }, { project: definition, schemaOf });
  if (issues.length === 0) return;
  const isSame = sql`json_extract(${projectVersions.record}, '$.definition') = json(${JSON.stringify(definition)})`;
  const isRestored = and(eq(projectVersions.project, name), isSame);
  if (!db.select().from(projectVersions).where(isRestored).get()) throw invalidDefinition(issues);
}

const viewVersion = ({ version, createdAt, record }: typeof projectVersions.$inferSelect) => ({
  version,
  createdAt: new Date(createdAt).toISOString(),
  ...('savedBy' in record && { savedBy: record.savedBy }),
  ...('inputs' in record && {
    ...record,
    inputs: record.inputs.map(([dataset, used]) => ({ dataset, version: used })),
  }),
});

export const projectOperations = {
  get: (_: Transaction, name: string, version?: number) => getProject(name, version),

  put(tx: Transaction, name: string, definition: Project) {
    const { issues } = checkRecipe(definition, latestSchema);
    if (issues.length > 0) throw invalidDefinition(issues);
    const before = findProject(name);
    if (before && JSON.stringify(before.definition) === JSON.stringify(definition))
      return { created: false, version: before.version };
    if (before) rejectSwappedColumns(name, before.definition, definition);
    const version = (projectRows.get({ name })?.latest ?? 0) + 1;
    versionRows.put({ project: name, version, createdAt: tx.now, record: { definition, savedBy: tx.caller?.name } });
    projectRows.put({ name, saved: version, latest: version });
    const uses = recipeInputs(definition).map((input): Use => ({ noun: 'dataset', name: input, role: 'reads' }));
    recordUses('project', name, uses);
    rejectProjectCycles(tx, name, definition);
    refreshProjectUses(tx, name);
    return { created: !before, version };
  },

  remove(_: Transaction, name: string) {
    getProject(name);
    rejectIfUsed('project', name);
    recordUses('project', name, []);
    projectRows.remove({ name });
    db.delete(projectVersions).where(eq(projectVersions.project, name)).run();
  },

  /** Lists versions, newest first. Runs add versions too, to record the steps and inputs that they used. */
  versions(_: Transaction, name: string, request: PageRequest) {
    getProject(name);
    const before = Number(request.cursor ?? Number.MAX_SAFE_INTEGER);
    const isOlder = and(eq(projectVersions.project, name), lt(projectVersions.version, before));
    return pager(projectVersions, 'version', desc)({ limit: request.limit }, viewVersion, isOlder);
  },

  list: (_: Transaction, request: PageRequest) =>
    pager(projects, 'name')(request, ({ name, saved }) => {
      const { base, description, steps } = getProject(name, saved).definition;
      return { name, version: saved, base, description, stepCount: steps.length };
    }),
};
