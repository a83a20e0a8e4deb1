import { foldedName } from '../../core/columns/folded-name.ts';

/** For each heading, the known name that it stands for. An equal name wins, and no name is matched twice. */
export function matchHeadings(headings: string[], known: Iterable<string>): (string | undefined)[] {
  const free = new Set(known);
  const exact = headings.map((heading) => (free.delete(heading) ? heading : undefined));
  if (free.size === 0 || !exact.includes(undefined)) return exact;
  const byFolded = new Map([...free].reverse().map((name) => [foldedName(name), name]));
  return exact.map((name, index) => {
    if (name !== undefined) return name;
    const folded = foldedName(headings[index]!);
    const match = byFolded.get(folded);
    byFolded.delete(folded);
    return match;
  });
}
