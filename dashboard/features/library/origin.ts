import type { VersionView } from '../../../core/model/dataset.ts';
import type { LoadRules } from '../../../core/model/load-rules.ts';
import type { ParseOptions } from '../../../core/model/parse-options.ts';
import type { Source } from '../../../core/model/source.ts';
import { pluralize } from '../../ui/text/numbers.ts';

/** How a dataset version was made. `upload` is a file name, and `restored` is the number of the restored version. */
export interface Origin {
  upload?: string;
  from?: Source;
  parse?: ParseOptions;
  /** The process mode and write strategy of a manual load that named one. */
  rules?: LoadRules;
  messages?: string[];
  /** How the load changed the columns of the version before, as sentences. */
  columnChanges?: string[];
  project?: string;
  lens?: string;
  restored?: number;
  /** The number of rejected rows that this version no longer lists. */
  dismissed?: number;
  script?: { job: string; step: string };
}

export const getOrigin = ({ origin }: VersionView) => origin as Origin;

export function loadMessages(version: VersionView): string[] {
  const { columnChanges = [], messages = [] } = getOrigin(version);
  return [...columnChanges, ...messages];
}

/** An AnswerSet is a dataset that holds the rows published from a lens, which is a named output of a project. */
export const isAnswerSet = (version: VersionView) => getOrigin(version).lens !== undefined;

export const sourceText = ({ connection, path, table, query }: Source) =>
  `${connection}: ${path ?? table ?? query?.replace(/\s+/g, ' ').replace(/(?<=^.{100}).+/u, '…') ?? 'a query'}`;

export function originText(version: VersionView): string {
  const { upload, from, project, lens, restored, dismissed, script } = getOrigin(version);
  if (dismissed) return `${pluralize(dismissed, 'rejected row')} dismissed`;
  if (restored) return `Restored from version ${restored}`;
  if (project) return `Published by ${project}, lens ${lens}`;
  if (script) return `Written by the script ${script.step} of ${script.job}`;
  if (from) return `Imported from ${sourceText(from)}`;
  return upload ? `Uploaded from ${upload}` : 'Streamed in';
}
