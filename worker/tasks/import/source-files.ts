import { dayNumber } from '../../../core/calendar/day.ts';
import { templateLiterals } from '../../../core/expression/template.ts';
import { Fault } from '../../../core/fault.ts';
import type { ParseOptions } from '../../../core/model/parse-options.ts';
import { compareNames } from '../../../core/name-order.ts';
import { compilePathPattern, hasDatePlaceholder } from '../../../core/path-pattern.ts';
import type { ImportFile } from '../../../engine/library/import/import-files.ts';
import { startingStats } from '../../../engine/library/import/initial-stats.ts';
import type { Series, SourceName } from '../../../engine/library/merge/series.ts';
import { noDay } from '../../../engine/library/versions/days.ts';
import type { FileConnector } from '../../connectors/connector.ts';
import { parentFolder } from '../../connectors/file-path.ts';
import type { FoundFile } from '../../connectors/find-files.ts';
import { readPriorState } from '../../prior-state.ts';
import { inputVersion, type TaskContext } from '../../task-context.ts';

export const missingFile = (connection: string, path: string) =>
  new Fault('file-not-found', `No file matches "${path}" in "${connection}".`);

/** A file to import from a connection. An import holds one per file, and a class takes less memory than closures. */
export class ConnectionFile implements ImportFile {
  readonly #files: FileConnector;
  readonly #connection: string;
  readonly #name: string;
  readonly file: FoundFile;

  constructor(files: FileConnector, connection: string, file: FoundFile, name = file.path) {
    this.#files = files;
    this.#connection = connection;
    this.#name = name;
    this.file = file;
  }

  get id() {
    return `${this.#connection}/${this.#name}`;
  }

  get fingerprint() {
    return this.file.etag;
  }

  get day() {
    return this.file.day === undefined ? undefined : dayNumber(this.file.day);
  }

  open() {
    return this.#files.open(this.file);
  }

  async openSibling(name: string) {
    const path = parentFolder(this.file.path) + name;
    const sibling = await this.#files.stat(path);
    if (!sibling) throw missingFile(this.#connection, path);
    return this.#files.open(sibling);
  }
}

/** The settings for reading the days in files before they are loaded, in the same way as the load will. */
export async function datedReadSettings(
  context: TaskContext,
  dataset: string,
  options: ParseOptions,
  dateColumn: string,
) {
  const earlier = await readPriorState(context.store, context.tenant, inputVersion(context, dataset));
  return { options, dateColumn, stats: await startingStats(context, earlier, options) };
}

/** Whether a path can match files of one name in several folders, as "{date}/orders.csv" can. */
export function matchesNameInManyFolders(path: string): boolean {
  const pattern = templateLiterals(path).join('*');
  // A date's format may have slashes of its own.
  const shape = pattern.replace(/\{date[^}]*\}/g, (date) => date.replace(/[^/]+/g, '{date}'));
  const folder = parentFolder(shape);
  const hasDayInName = /\{date(:[^}/]*)?\}[^/]*$/.test(pattern);
  return pattern.includes('**') || /[*?]/.test(folder) || (hasDatePlaceholder(folder) && !hasDayInName);
}

/**
 * Returns the series of a path: all files that it can match with any values of its variables, ordered by day and then
 * by name. Returns undefined for a path to a single file, whose new contents always count as the latest.
 */
export function fileSeries(connection: string, path: string, files: FileConnector): Series | undefined {
  // In a URL, `*` and `?` are not wildcards, so they are escaped.
  const literals = templateLiterals(path).map((text) => (files.list ? text : text.replace(/[*?\\]/g, '\\$&')));
  if (!files.list && literals.length === 1 && !hasDatePlaceholder(path)) return undefined;
  const pattern = compilePathPattern(literals.join('**'));
  if (pattern.isLiteral) return undefined;
  const days = new Map<string, number | undefined>();
  /** Returns a source's day number, `noDay` if its path has no date, or undefined if it is not in the series. */
  function sourceDay(id: string) {
    if (days.has(id)) return days.get(id);
    const match = id.startsWith(`${connection}/`) && pattern.match(id.slice(connection.length).replace(/^\/+/, ''));
    return days.set(id, match ? (match.day ? dayNumber(match.day) : noDay) : undefined).get(id);
  }
  const sortDay = ({ id, day }: SourceName) => (pattern.hasDate ? (day ?? sourceDay(id) ?? noDay) : noDay);
  return {
    includes: (id) => sourceDay(id) !== undefined,
    compare: (one, other) => sortDay(one) - sortDay(other) || compareNames(one.id, other.id),
  };
}
