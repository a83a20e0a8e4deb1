import { z } from 'zod';
import type { Json } from '../../json.ts';
import type { DayRange } from '../../model/date-range.ts';
import { duration } from '../../model/duration.ts';
import { afterUpload, checkWriteRules, importRules } from '../../model/load-rules.ts';
import { description, name } from '../../model/name.ts';
import { type ParseOptions, parseOptions } from '../../model/parse-options.ts';
import { type LoadSettings, settingsDatasets } from '../../model/preferences.ts';
import { source } from '../../model/source.ts';
import { count, loadCounts, writtenFields } from '../result-fields.ts';
import { stepRule, stepSchema } from '../step-rule.ts';

export const importStep = stepSchema('import', {
  dataset: name,
  /** The default is the source and parse options of the latest manual import into `sourceOf`, or else `dataset`. */
  from: source.optional(),
  sourceOf: name.optional(),
  /** Loads what is sent to `/ingest/{dataset}` until the run is cancelled, committing at most this often. */
  stream: z.strictObject({ every: duration('100ms', '1h').optional() }).optional(),
  parse: parseOptions.optional(),
  description: description.optional(),
  ...importRules.shape,
  afterUpload: afterUpload.optional(),
})
  .superRefine(checkWriteRules)
  .refine(({ stream, from, sourceOf, mode = 'keep' }) => !stream || (!from && !sourceOf && mode === 'keep'), {
    path: ['stream'],
    error: 'A streaming import has no other source, and its mode is keep.',
  })
  .refine(({ from, sourceOf }) => !from || !sourceOf, {
    path: ['sourceOf'],
    error: 'Give a source (`from`) or the dataset whose source to use (`sourceOf`), not both.',
  });
export type ImportStep = z.infer<typeof importStep>;

interface ImportPayload extends LoadSettings {
  /** The tenant fills in `from` before it queues the task. */
  step: ImportStep;
  manual?: { dateRange?: DayRange; remember?: boolean };
  /** The job's saved parse options, if a remedy (a suggested fix) has changed the step for this run only. */
  savedParse?: ParseOptions;
}

export const importRule = stepRule({
  definition: importStep,
  result: z.object({
    dataset: writtenFields.shape.dataset,
    counts: loadCounts,
    fileCount: count('The files that were read. 0 if the source is a table or a query.'),
    messages: z.array(z.string()).describe('The notes about the load, such as a new column.'),
    guesses: z.record(z.string(), z.custom<Json>()).optional().describe('The parse options that were detected.'),
    loaded: z.int().default(0).describe('The rows that a stream has loaded so far.'),
    setAside: z.int().default(0).describe('The requests that a stream could not load.'),
    noFile: z
      .array(z.object({ from: z.string(), to: z.string() }))
      .optional()
      .describe('The days of the date range that have no file, if there are any.'),
  }),
  resultNames: ({ stream }) =>
    stream ? ['loaded', 'setAside'] : ['counts', 'fileCount', 'messages', 'noFile', 'guesses'],
  references: (step) => [
    { noun: 'dataset', name: step.dataset, role: 'writes', path: ['dataset'], rules: step },
    { noun: 'dataset', name: step.sourceOf, role: 'uses', path: ['sourceOf'] },
    { noun: 'connection', name: step.from?.connection, role: 'reads', path: ['from', 'connection'], source: step.from },
  ],
  expressions({ from }, scope) {
    scope.template(['from', 'query'], from?.query);
    scope.template(['from', 'path'], from?.path);
  },
  requests: ({ from }) => [{ url: from?.path }],
  sideEffects: ({ stream }) => (stream ? 'stream' : 'isolated'),
  timeout: ({ stream }) => (stream ? 'optional' : 'required'),
  tasks: {
    import: ({ step, ...settings }: ImportPayload) => ({
      heavy: true,
      reads: settingsDatasets(settings),
      writes: [step.dataset],
      connections: [step.from?.connection],
    }),
  },
  begin(saved, { test, loadSettings }) {
    const step = test?.mode ? { ...saved, mode: test.mode } : saved;
    return { type: 'start-task', work: { kind: 'import', step, ...loadSettings() } };
  },
  withRemedy: (work, change) => ({ ...work, step: change(work.step), savedParse: work.step.parse ?? {} }),
});
