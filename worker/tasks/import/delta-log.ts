import { Fault } from '../../../core/fault.ts';
import { jsonOrText } from '../../../core/json.ts';
import type { FileConnector, FileEntry } from '../../connectors/connector.ts';
import { depthOf, fileName } from '../../connectors/file-path.ts';

// A Delta Lake table keeps the files that it has replaced, and only its log tells them from the current ones.

/** The table's folder, above any partition folders. */
const tablePart = /^((?:[^/]*\/)*?)(?:[^/=]+=[^/]*\/)*part-[^/]*\.parquet$/;
const maxTables = 10;
const maxCommits = 200;
const maxCommitBytes = 8 << 20;

/** The names of the files that the latest commits have taken out, whole or in part. */
async function outdatedIn(files: FileConnector, table: string): Promise<Set<string>> {
  const log = `${table}_delta_log/`;
  const commits: FileEntry[] = [];
  for await (const file of files.list!(log, depthOf(log))) if (/\/\d+\.json$/.test(file.path)) commits.push(file);
  const outdated = new Set<string>();
  for (const commit of commits.sort((one, other) => (one.path < other.path ? -1 : 1)).slice(-maxCommits)) {
    const text = new TextDecoder().decode(await files.open(commit).read(0, maxCommitBytes));
    for (const line of text.split('\n')) {
      const { add, remove } = Object(jsonOrText(line));
      const name = fileName(String((add ?? remove)?.path));
      if (remove || add?.deletionVector) outdated.add(name);
      else outdated.delete(name);
    }
  }
  return outdated;
}

/** Stops an import that would load the old rows of a Delta Lake table beside the new ones. */
export async function refuseOutdatedParts(files: FileConnector, found: FileEntry[]): Promise<void> {
  const tables = new Set(found.flatMap(({ path }) => tablePart.exec(path)?.[1] ?? []));
  for (const table of [...tables].slice(0, maxTables)) {
    const outdated = await outdatedIn(files, table);
    const file = found.find(({ path }) => path.startsWith(table) && outdated.has(fileName(path)));
    if (!file) continue;
    throw new Fault(
      'outdated-table-part',
      `"${file.path}" holds rows that its Delta Lake table has since changed or deleted. Write the table's current rows to a plain Parquet folder, and import that.`,
    );
  }
}
