import { putAscii } from './delimited/spell-values.ts';

const pieceBytes = 1 << 20;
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

  /** Copies a span, unless one of its bytes is marked in `special`. */
  putPlain(source: Uint8Array, start: number, end: number, special: Uint8Array): boolean {
    this.reserve(end - start);
    const { bytes } = this;
    let to = this.at;
    for (let from = start; from < end; from++) {
      const byte = source[from]!;
      if (special[byte] === 1) return false;
      bytes[to++] = byte;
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

/** Marks the bytes whose Latin-1 character matches. */
export const bytesMatching = (pattern: RegExp) =>
  new Uint8Array(256).map((_, byte) => (pattern.test(String.fromCharCode(byte)) ? 1 : 0));
