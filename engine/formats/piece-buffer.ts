import { putAscii } from './delimited/spell-values.ts';

const pieceBytes = 1 << 20;
const longestEscape = 8;
const encoder = new TextEncoder();

/** Where a writer gathers bytes until they are worth handing on. */
export class PieceBuffer {
  bytes = new Uint8Array(4096);
  at = 0;

  get isFull(): boolean {
    return this.at >= pieceBytes;
  }

  reserve(count: number): void {
    if (this.at + count <= this.bytes.length) return;
    const bytes = new Uint8Array(2 * (this.at + count));
    bytes.set(this.bytes);
    this.bytes = bytes;
  }

  /** Leaves room for a number or a date after it. */
  put(source: Uint8Array): void {
    this.reserve(source.length + 128);
    const { bytes, at } = this;
    for (let index = 0; index < source.length; index++) bytes[at + index] = source[index]!;
    this.at = at + source.length;
  }

  putAscii(text: string): void {
    this.reserve(text.length + 128);
    this.at = putAscii(this.bytes, this.at, text);
  }

  putText(text: string): void {
    this.put(encoder.encode(text));
  }

  /** Copies a span with its escapes, unless it has a byte that only the caller can deal with. */
  putEscaped(source: Uint8Array, start: number, end: number, { marks, spellings }: Escapes): boolean {
    this.reserve(end - start);
    let { bytes } = this;
    let to = this.at;
    for (let from = start; from < end; from++) {
      const byte = source[from]!;
      if (marks[byte] === 0) bytes[to++] = byte;
      else if (spellings[byte] === undefined) return false;
      else {
        if (to + end - from + longestEscape > bytes.length) {
          this.reserve(bytes.length);
          bytes = this.bytes;
        }
        to = putAscii(bytes, to, spellings[byte]);
      }
    }
    this.at = to;
    return true;
  }

  take(): Uint8Array {
    const piece = this.bytes.slice(0, this.at);
    this.at = 0;
    return piece;
  }
}

export interface Escapes {
  marks: Uint8Array;
  spellings: (string | undefined)[];
}

/** `spell` is given each byte as a Latin-1 character, and gives it back, its escape, or nothing. */
export function escapesOf(spell: (character: string) => string | undefined): Escapes {
  const spellings = Array.from({ length: 256 }, (_, byte) => spell(String.fromCharCode(byte)));
  return { spellings, marks: Uint8Array.from(spellings, (text, byte) => (text === String.fromCharCode(byte) ? 0 : 1)) };
}
