import { z } from 'zod';
import { type ExportResult, exportTarget } from '../../model/export.ts';
import { checkWriteRules, type LoadRules, loadRules } from '../../model/load-rules.ts';
import { name } from '../../model/name.ts';
import { type LoadSettings, settingsDatasets } from '../../model/preferences.ts';
import type { Project } from '../../model/project.ts';
import type { Version } from '../../model/version.ts';
import type { StepReport } from '../../recipe/step-report.ts';
import { datasetVersion, loadCounts } from '../result-fields.ts';
import { type StepReference, stepRule, stepSchema } from '../step-rule.ts';

const versionNumber = z.int().min(1);

const publishedLens = z
  .strictObject({
    lens: name,
    /** The default is the name of the lens. */
    dataset: name.optional(),
    enabled: z.boolean().optional(),
    export: exportTarget.optional(),
    ...loadRules.shape,
  })
  .superRefine(checkWriteRules);
export type PublishedLens = z.infer<typeof publishedLens>;

export const publishStep = stepSchema('publish', {
  project: name,
  /** The default is `latest`: the version that was saved last before the run starts. */
  projectVersion: z.union([versionNumber, z.literal('latest')]).optional(),
  /** The version to read, by dataset. The default for each is `latest`. */
  inputs: z.record(name, z.union([z.enum(['latest', 'current']), versionNumber])).optional(),
  failOnSchemaChange: z.boolean().optional(),
  lenses: z.array(publishedLens).max(20).optional(),
  ...loadRules.shape,
})
  .superRefine(checkWriteRules)
  .superRefine(({ lenses = [] }, context) => {
    const datasets = new Set<string>();
    const exported = new Set<string>();
    for (const [at, { lens, dataset = lens, enabled, export: target }] of lenses.entries()) {
      if (enabled === false) continue;
      const message = `Another lens is already published as "${dataset}".`;
      if (datasets.has(dataset)) context.addIssue({ code: 'custom', path: ['lenses', at, 'dataset'], message });
      datasets.add(dataset);
      if (target?.path === undefined) continue;
      const file = `${target.connection}/${target.path}${target.uniqueName ? ' unique' : ''}`;
      const clash = `Another lens is already exported to "${target.path}", and one would replace the other.`;
      if (exported.has(file))
        context.addIssue({ code: 'custom', path: ['lenses', at, 'export', 'path'], message: clash });
      exported.add(file);
    }
  });
export type PublishStep = z.infer<typeof publishStep>;

export type ActiveLens = Pick<PublishedLens, 'lens' | 'export'> & { at: number; dataset: string; rules: LoadRules };

const ruleNames = loadRules.keyof().options;

/** This does not validate, because the canvas also asks for the lenses of a step that is still being edited. */
const sharedRules = (step: PublishStep): LoadRules =>
  Object.fromEntries(ruleNames.flatMap((name) => (step[name] === undefined ? [] : [[name, step[name]]])));

/** Returns the enabled lenses (a project's named outputs), each with its index `at`. A lens's own load rules win. */
export function activeLenses(step: PublishStep): ActiveLens[] {
  const shared = sharedRules(step);
  return (step.lenses ?? []).flatMap(({ lens, dataset = lens, enabled, export: target, ...own }, at) =>
    enabled === false ? [] : { at, lens, dataset, export: target, rules: { ...shared, ...own } },
  );
}

interface PublishPayload extends LoadSettings {
  step: PublishStep;
  /** The tenant fills this in before it queues the task. */
  project?: { version: number; definition: Project; inputs: Version[] };
}

export const publishRule = stepRule({
  definition: publishStep,
  result: z.object({
    lenses: z
      .array(
        z.object({
          lens: name,
          dataset: name,
          rowCount: z.int(),
          counts: loadCounts,
          partsRead: z.int(),
          partsReused: z.int(),
        }),
      )
      .describe('The published lenses, each with its lens, dataset, rowCount and counts.'),
    reports: z
      .array(z.custom<StepReport & { step: number; type: string }>())
      .describe("The notes and warnings of the project's steps."),
    // The tenant adds the remaining fields when it commits the versions and as each export ends.
    project: name.optional().describe('The name of the project.'),
    projectVersion: z.int().optional().describe('The version of the project that ran.'),
    inputs: z
      .array(datasetVersion)
      .optional()
      .describe('The versions that were read, each with its dataset and version.'),
    exports: z
      .array(z.custom<ExportResult>())
      .optional()
      .describe('The exports, each with its connection, its path or table, and its rowCount.'),
  }),
  references: (step) => [
    { noun: 'project', name: step.project, role: 'uses', path: ['project'] },
    ...activeLenses(step).flatMap(({ at, dataset, rules, export: target }): StepReference[] => {
      const write: StepReference = {
        noun: 'dataset',
        name: dataset,
        role: 'writes',
        path: ['lenses', at, 'dataset'],
        rules,
      };
      const path = ['lenses', at, 'export', 'connection'];
      if (!target) return [write];
      return [write, { noun: 'connection', name: target.connection, role: 'writes', path, target, dataset, rules }];
    }),
  ],
  expressions({ lenses = [] }, scope) {
    for (const [at, lens] of lenses.entries()) scope.template(['lenses', at, 'export', 'path'], lens.export?.path);
  },
  requests: () => [],
  sideEffects: () => 'isolated',
  timeout: () => 'required',
  tasks: {
    publish: ({ step, ...settings }: PublishPayload) => ({
      heavy: true,
      reads: settingsDatasets(settings),
      writes: activeLenses(step).map(({ dataset }) => dataset),
    }),
  },
  begin(saved, { test, loadSettings }) {
    const mode = test?.mode;
    const step = mode ? { ...saved, mode, lenses: saved.lenses?.map((lens) => ({ ...lens, mode })) } : saved;
    return { type: 'start-task', work: { kind: 'publish', step, ...loadSettings() } };
  },
  withRemedy(work, change) {
    const lenses = work.step.lenses?.map((lens) => change(lens, lens.dataset ?? lens.lens));
    return { ...work, step: { ...work.step, lenses } };
  },
});
