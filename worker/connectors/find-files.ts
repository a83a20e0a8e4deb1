import { daysOf } from '../../core/calendar/date-range.ts';
import { Fault } from '../../core/fault.ts';
import type { DayRange } from '../../core/model/date-range.ts';
import { compilePathPattern, fillDate, hasDatePlaceholder } from '../../core/path-pattern.ts';
import type { FileConnector, FileEntry } from './connector.ts';

export type FoundFile = FileEntry & { day?: string };

const mostFiles = 100_000;

/**
 * The files that match a pattern, in path order; with `{date}` and a range, those of its days. None is no fault here.
 * Where nothing can be listed, the pattern is an address and `{date}` is filled in for each day of the range.
 */
export async function findFiles(connector: FileConnector, pattern: string, range?: DayRange): Promise<FoundFile[]> {
  const found: FoundFile[] = [];
  const lookUp = async (path: string, day?: string) => {
    const file = await connector.stat(path);
    if (file) found.push(day ? { ...file, day } : file);
    return found;
  };

  if (!connector.list) {
    if (!hasDatePlaceholder(pattern)) return lookUp(pattern);
    if (!range) {
      throw new Fault('date-range-needed', 'An HTTP connection cannot be listed, so {date} needs a date range.');
    }
    for (const day of daysOf(range)) await lookUp(fillDate(pattern, day), day);
    return found;
  }

  const compiled = compilePathPattern(pattern);
  if (compiled.isLiteral) return lookUp(compiled.prefix);
  for await (const file of connector.list(compiled.prefix, compiled.depth)) {
    const match = compiled.match(file.path);
    if (!match || (range && match.day && (match.day < range.from || match.day > range.to))) continue;
    if (found.push({ ...file, ...match }) > mostFiles) {
      throw new Fault('too-many-files', `More than ${mostFiles.toLocaleString('en')} files match "${pattern}".`);
    }
  }
  return found.sort((one, other) => (one.path < other.path ? -1 : 1));
}
