import { foldedName, unspacedName } from '../../core/columns/folded-name.ts';
import type { LoadRules } from '../../core/model/load-rules.ts';

/** For each heading, the known name that it stands for. The closest spelling wins, and no name is matched twice. */
export function matchHeadings(headings: string[], known: Iterable<string>): (string | undefined)[] {
  const free = new Set(known);
  const matches = headings.map((heading) => (free.delete(heading) ? heading : undefined));
  for (const fold of [unspacedName, foldedName]) {
    if (free.size === 0 || !matches.includes(undefined)) break;
    const names = new Map([...free].reverse().map((name) => [fold(name), name]));
    const open = headings.map((heading, at) => (matches[at] === undefined ? fold(heading) : undefined));
    for (const [at, folded] of open.entries()) {
      const name = folded === undefined ? undefined : names.get(folded);
      if (name === undefined || !free.has(name)) continue;
      // A file that has both a-b and a/b means something by the marks.
      if (fold === foldedName && open.indexOf(folded) !== open.lastIndexOf(folded)) continue;
      matches[at] = name;
      free.delete(name);
    }
  }
  return matches;
}

/** Rules may spell a column as any file does, whereas the dataset keeps its first spelling. */
export function inColumnNames<Rules extends LoadRules>(rules: Rules, columns: { name: string }[]): Rules {
  const known = columns.map(({ name }) => name);
  const nameOf = (name: string) => matchHeadings([name], known)[0] ?? name;
  const { identifiers, dateColumn } = rules;
  return { ...rules, identifiers: identifiers?.map(nameOf), dateColumn: dateColumn && nameOf(dateColumn) };
}
