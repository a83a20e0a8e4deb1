import type { ByteSource } from '../../byte-source.ts';
import { hasSignature } from '../containers/sources.ts';
import { localName, topOfFile, XmlEvents } from '../xml/xml-events.ts';
import type { Breathe } from './workbook.ts';

/** Gives an attribute by its name without a prefix. */
export type Attributes = (name: string) => string | undefined;

/** Names have no prefixes, and `depth` is 0 for the root. */
export interface XmlVisitor {
  open(name: string, attributes: Attributes, depth: number, parent: string | undefined): void;
  text?(text: string): void;
  close?(name: string, depth: number): void;
}

/** XML that is not UTF-8 says so: UTF-16 by a byte order mark, which a workbook's parts may have. */
export async function markedEncoding(source: ByteSource): Promise<string | undefined> {
  const head = await source.read(0, Math.min(2, source.size));
  return hasSignature(head, '\xff\xfe') ? 'utf-16le' : hasSignature(head, '\xfe\xff') ? 'utf-16be' : undefined;
}

/** Yields after each piece of the file, so that the caller can pass on what the visitor has gathered. */
export async function* walkXml(source: ByteSource, visitor: XmlVisitor, breathe: Breathe, encoding?: string) {
  const open: string[] = [];
  const events = new XmlEvents(source, topOfFile, {
    open(spelled, attributes) {
      const name = localName(spelled);
      const attribute: Attributes = (wanted) => {
        for (const key in attributes) {
          const prefix = key.length - wanted.length;
          if (key.endsWith(wanted) && (prefix === 0 || key[prefix - 1] === ':')) return attributes[key];
        }
        return undefined;
      };
      visitor.open(name, attribute, open.length, open.at(-1));
      open.push(name);
    },
    text: (text) => visitor.text?.(text),
    close() {
      const name = open.pop()!;
      visitor.close?.(name, open.length);
    },
  });
  let megabytes = 0;
  for await (const offset of events.parse(encoding ?? (await markedEncoding(source)))) {
    if (offset >> 20 !== megabytes) await breathe();
    megabytes = offset >> 20;
    yield;
  }
}

export async function visitXml(...walk: Parameters<typeof walkXml>): Promise<void> {
  for await (const _ of walkXml(...walk));
}

/** A count that an attribute gives, such as the columns that a cell spans. */
export function countOf(text: string | undefined, fallback: number): number {
  const count = Number.parseInt(text ?? '', 10);
  return count >= fallback ? Math.min(count, 2 ** 24) : fallback;
}

/** A copy that does not keep alive the piece of the file from which the text was cut. */
export const detached = (text: string) => Buffer.from(text).toString();
