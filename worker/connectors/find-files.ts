import { Fault } from '../../core/fault.ts';
import { compilePathPattern, fillDate, hasDatePlaceholder } from '../../core/path-pattern.ts';
import type { FileConnector, FileEntry } from './connector.ts';

export type FoundFile = FileEntry & { day?: string };

const mostFiles = 100_000;
const dayMs = 86_400_000;

function* daysOf({ from, to }: { from: string; to: string }) {
  for (let at = Date.parse(from); at <= Date.parse(to); at += dayMs) yield new Date(at).toISOString().slice(0, 10);
}

/**
 * The files that match a pattern, in path order; with `{date}` and a range, those of its days. None is no fault here.
 * Where nothing can be listed, the pattern is an address and `{date}` is filled in for each day of the range.
 */
export async function findFiles(
  connector: FileConnector,
  pattern: string,
  range?: { from: string; to: string },
): Promise<FoundFile[]> {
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
