import type { ByteSource } from '../../byte-source.ts';
import { localName, topOfFile, XmlEvents } from './xml-events.ts';

const surveyBytes = 1 << 19;

/** All the elements at one path. */
interface Kind {
  path: string;
  children: Map<string, Kind>;
  /** Elements and attributes, in all of them together. */
  size: number;
  hasAttributes: boolean;
  repeats: boolean;
  /** Which parent the last one was in. */
  lastParent: number;
}

const newKind = (path: string): Kind => ({
  path,
  children: new Map(),
  size: 0,
  hasAttributes: false,
  repeats: false,
  lastParent: -1,
});
const hasFields = (kind: Kind) => kind.hasAttributes || kind.children.size > 0;

/** Namespace declarations and schema hints are not data. */
export const isDataAttribute = (name: string) => !/^(xmlns(:|$)|xsi:|i:(nil|type)$|xml:space$)/.test(name);

async function survey(source: ByteSource, encoding: string | undefined): Promise<Kind | undefined> {
  const top = newKind('');
  const open = [{ kind: top, number: 0, size: 0 }];
  let elementCount = 0;
  const close = () => {
    const { kind, size } = open.pop()!;
    kind.size += size;
    open.at(-1)!.size += size;
  };
  const events = new XmlEvents(source, topOfFile, {
    open(spelled, attributes) {
      const parent = open.at(-1)!;
      const name = localName(spelled);
      const kind =
        parent.kind.children.get(name) ?? newKind(parent.kind === top ? name : `${parent.kind.path}/${name}`);
      parent.kind.children.set(name, kind);
      const attributeCount = Object.keys(attributes).filter(isDataAttribute).length;
      kind.hasAttributes ||= attributeCount > 0;
      kind.repeats ||= kind.lastParent === parent.number;
      kind.lastParent = parent.number;
      open.push({ kind, number: ++elementCount, size: 1 + attributeCount });
    },
    text() {},
    close,
  });
  for await (const offset of events.parse(encoding)) if (offset >= surveyBytes) break;
  while (open.length > 1) close();
  return top.children.values().next().value;
}

const outermostRepeats = (kind: Kind): Kind[] =>
  kind.repeats ? [kind] : [...kind.children.values()].flatMap(outermostRepeats);

/** The path of the outermost repeated element that holds most of the data, and those of the others that repeat. */
export async function guessRecordElement(source: ByteSource, encoding: string | undefined) {
  let kind = (await survey(source, encoding)) ?? newKind('');
  const lists = outermostRepeats(kind).sort((one, other) => other.size - one.size);
  // A lone record is recognized by what wraps it, so that a day with one record reads like a day with many.
  const wrapsOne = ({ children }: Kind) => children.size === 1 && hasFields(children.values().next().value!);
  const isWrapped = wrapsOne(kind);
  while (wrapsOne(kind) && !kind.repeats) kind = kind.children.values().next().value!;
  const list = lists.find((one) => hasFields(one) || (!isWrapped && 2 * one.size >= kind.size));
  const chosen = list ?? kind;
  return {
    path: chosen.path,
    repeats: chosen.repeats,
    isEmpty: !isWrapped && !hasFields(chosen) && !chosen.repeats,
    others: lists.filter((one) => one !== chosen && hasFields(one)).map(({ path }) => path),
  };
}
