import type { Schema } from '../../core/columns/column.ts';
import type { JsonObject } from '../../core/json.ts';
import type { NewVersion } from '../../core/model/dataset.ts';
import { effectiveMode } from '../../core/model/load-rules.ts';
import { withHistory } from '../../engine/library/export/restore-snapshot.ts';
import { readHistory } from '../../engine/library/export/snapshot.ts';
import { finishImport } from '../../engine/library/import/import-files.ts';
import { stagedSource } from '../connectors/staged-files.ts';
import { inputVersion, type TaskHandler } from '../task-context.ts';
import { continueImport, inDatasetNames, loadOutcome, optionsDigest, rejectLimitFor } from './import/load-outcome.ts';
import { toWriteContext } from './library-context.ts';

/** The result of a trial upload, which commits nothing. It has no `version` if the file would add nothing. */
export interface Trial {
  columns: Schema;
  blankColumns: string[];
  version?: NewVersion;
}

export const handleUpload: TaskHandler<'upload'> = async (work, context) => {
  const { dataset, file, parse, rules, dateRange, settings } = work;
  const open = () => stagedSource(context.env.BUCKET, context.tenantId, file);
  // A dataset file from a workspace export embeds its load history, which is restored only under default rules.
  const hasDefaultRules =
    effectiveMode(rules) === 'drop-and-replace' && !rules.write && !rules.dateColumn && !dateRange;
  const history = hasDefaultRules ? await readHistory(open()) : undefined;
  const base = history ? undefined : inputVersion(context, dataset);
  // A first upload has no default limit on rejected rows: nothing depends on it yet, and the uploader is told.
  const load = {
    dataset,
    base,
    dateRange,
    rules: inDatasetNames(rules, base, parse),
    rejectLimit: rejectLimitFor({ ...rules, parse }, !base),
    importer: { options: optionsDigest(parse) },
  };
  const request = { files: [{ id: file.name, fingerprint: file.fingerprint, open }], options: parse };
  const outcome = await continueImport(context, load, request, context.checkpoint as string | undefined);
  if ('checkpoint' in outcome) return { type: 'snooze', delayMs: 0, checkpoint: outcome.checkpoint };
  const result = await finishImport(outcome.read);
  if (history) result.content = await withHistory(toWriteContext(context), file, result.content, history);
  const done = loadOutcome(context, load, result, { upload: file.name, parse }, settings);
  if (!work.isTrial) return done;
  const [version] = done.versions ?? [];
  const { columns, blankColumns = [] } = version ?? load.base!;
  return { type: 'done', result: { columns, blankColumns, version } satisfies Trial as unknown as JsonObject };
};
