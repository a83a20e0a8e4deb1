import { isObject, sameJson } from '../../../core/json.ts';
import type { Path } from '../../api/errors.ts';
import { defaultListAt, isInHolidays } from './known-lists.ts';

// Comparing and merging JSON documents. A member that is absent has the value `undefined`.

export interface Difference {
  path: Path;
  before: unknown;
  after: unknown;
}

/** A value that both sides changed, each in their own way. */
export interface Conflict {
  path: Path;
  base: unknown;
  mine: unknown;
  theirs: unknown;
}

export interface Sides<Document> {
  /** The document that both sides started from. */
  base: Document;
  mine: Document;
  theirs: Document;
}

/** Whether the values are objects of one `type`, or of none. The fields of different types cannot be mixed. */
const areAlike = (...values: unknown[]) =>
  values.every(isObject) && values.every(({ type }) => sameJson(type, values[0]!.type));

/** An absent group of settings is the same as an empty one, but an absent object with a `type` is not. */
const orEmpty = (value: unknown, other: unknown) => (value === undefined && areAlike(other, {}) ? {} : value);

const orDefaultList = (value: unknown, path: Path) => (value === undefined ? defaultListAt(path) : value);

const memberOf = (object: unknown, key: string) =>
  isObject(object) && Object.hasOwn(object, key) ? object[key] : undefined;
const keysOf = (...objects: unknown[]) => [...new Set(objects.flatMap((object) => Object.keys(object as object)))];

/** Replaces the items of a list from `start` up to `end` with `items`. */
interface Splice {
  start: number;
  end: number;
  items: unknown[];
}

/** Finds the splices that turn one list into another, in order, by way of their longest common subsequence. */
function splicesBetween(before: unknown[], after: unknown[]): Splice[] {
  const common = Array.from({ length: before.length + 1 }, () => new Uint16Array(after.length + 1));
  for (let i = before.length - 1; i >= 0; i--)
    for (let j = after.length - 1; j >= 0; j--)
      common[i]![j] = sameJson(before[i], after[j])
        ? common[i + 1]![j + 1]! + 1
        : Math.max(common[i + 1]![j]!, common[i]![j + 1]!);
  const splices: Splice[] = [];
  for (let i = 0, j = 0; i < before.length || j < after.length; ) {
    if (sameJson(before[i], after[j])) {
      [i, j] = [i + 1, j + 1];
      continue;
    }
    if (splices.at(-1)?.end !== i) splices.push({ start: i, end: i, items: [] });
    const splice = splices.at(-1)!;
    if (j === after.length || (i < before.length && common[i + 1]![j]! >= common[i]![j + 1]!)) splice.end = ++i;
    else splice.items.push(after[j++]);
  }
  // A splice that keeps the number of items is taken as an edit of each item.
  return splices.flatMap(({ start, end, items }) =>
    end - start === items.length
      ? items.map((item, at) => ({ start: start + at, end: start + at + 1, items: [item] }))
      : { start, end, items },
  );
}

/** Finding splices takes time in the square of the length, so longer lists are treated as single values. */
const maxListLength = 1000;
const areLists = (values: unknown[]): values is unknown[][] =>
  values.every((value) => Array.isArray(value) && value.length <= maxListLength);
const isEdit = ({ start, end, items }: Splice) => end - start === 1 && items.length === 1;

/** Lists what differs between two documents, down to single fields and the items of lists. */
export function differences(before: unknown, after: unknown, path: Path = []): Difference[] {
  if (sameJson(before, after)) return [];
  const both = [orEmpty(before, after), orEmpty(after, before)].map((value) => orDefaultList(value, path));
  const keys = areAlike(...both) && !isInHolidays(path) ? keysOf(after ?? {}, before ?? {}) : [];
  if (keys.length > 0)
    return keys.flatMap((key) => differences(memberOf(before, key), memberOf(after, key), [...path, key]));
  if (!areLists(both)) return [{ path, before, after }];
  const [was, now] = both as [unknown[], unknown[]];
  let shift = 0;
  return splicesBetween(was, now).flatMap((splice) => {
    const { start, end, items } = splice;
    const at = start + shift;
    shift += items.length - (end - start);
    if (isEdit(splice)) return differences(was[start], items[0], [...path, at]);
    return [
      ...was.slice(start, end).map((item, n) => ({ path: [...path, start + n], before: item, after: undefined })),
      ...items.map((item, n) => ({ path: [...path, at + n], before: undefined, after: item })),
    ];
  });
}

type Resolve = (conflict: Conflict) => unknown;

const overlap = (a: Splice, b: Splice) => a.start < b.end && b.start < a.end;

function movesAnItem(list: unknown[], splices: Splice[]) {
  const removed = splices.flatMap(({ start, end }) => list.slice(start, end));
  return splices.some(({ items }) => items.some((item) => removed.some((old) => sameJson(old, item))));
}

/** Applies both sides' splices. Returns undefined if they overlap in any way but editing the same item. */
function mergeLists(path: Path, base: unknown[], mine: unknown[], theirs: unknown[], resolve: Resolve) {
  const [own, others] = [splicesBetween(base, mine), splicesBetween(base, theirs)];
  // A moved item is removed and added again. Merging that with the other side's edit could duplicate or revive it.
  if (movesAnItem(base, own) || movesAnItem(base, others)) return undefined;
  const ours = own.filter((splice) => !others.some((other) => sameJson(splice, other)));
  if (ours.some((a) => others.some((b) => overlap(a, b) && !(isEdit(a) && isEdit(b))))) return undefined;
  const isNew = (item: unknown) => !base.some((old) => sameJson(old, item));
  const isAddedByThem = (item: unknown) => isNew(item) && theirs.some((other) => sameJson(other, item));
  const splices = [...others];
  for (const splice of ours) {
    const { start, items } = splice;
    const other = others.find((each) => overlap(splice, each));
    if (other) other.items = [mergeValues([...path, start], base[start], items[0], other.items[0], resolve)];
    else splices.push({ ...splice, items: items.filter((item) => !isAddedByThem(item)) });
  }
  return splices
    .sort((a, b) => a.start - b.start || a.end - b.end)
    .reduceRight((list, { start, end, items }) => list.toSpliced(start, end - start, ...items), base);
}

function mergeValues(path: Path, base: unknown, mine: unknown, theirs: unknown, resolve: Resolve): unknown {
  const isSame = (a: unknown, b: unknown) => sameJson(orDefaultList(a, path), orDefaultList(b, path));
  if (isSame(base, mine)) return theirs;
  if (isSame(base, theirs) || isSame(mine, theirs)) return mine;
  if (areAlike(orEmpty(base, mine), mine, theirs) && !isInHolidays(path)) {
    const members = keysOf(mine, theirs).map((key) => [
      key,
      mergeValues([...path, key], memberOf(base, key), memberOf(mine, key), memberOf(theirs, key), resolve),
    ]);
    return Object.fromEntries(members.filter(([, value]) => value !== undefined));
  }
  // An absent list whose default is not known stays absent, and conflicts. Merging it by item would be a guess.
  const sides = [base, mine, theirs].map((value) => orDefaultList(value, path));
  const merged =
    (areLists(sides) && mergeLists(path, sides[0]!, sides[1]!, sides[2]!, resolve)) ||
    resolve({ path, base: sides[0], mine: sides[1], theirs: sides[2] });
  return sameJson(merged, defaultListAt(path)) ? undefined : merged;
}

/** A three-way merge of two edits of a document. `choose` settles each conflict, by default in favour of `mine`. */
export function mergeDocuments<Document>(
  { base, mine, theirs }: Sides<Document>,
  choose: (conflict: Conflict) => 'mine' | 'theirs' = () => 'mine',
) {
  const conflicts: Conflict[] = [];
  const merged = mergeValues([], base, mine, theirs, (conflict) => {
    conflicts.push(conflict);
    return conflict[choose(conflict)];
  });
  return { merged: merged as Document, conflicts };
}
