const encoder = new TextEncoder();
const decoder = new TextDecoder('utf-8', { fatal: false, ignoreBOM: true });

/** Entry `i` is `bytes[offsets[i]..offsets[i + 1])`. */
export interface Utf8Entries {
  bytes: Uint8Array;
  offsets: Int32Array;
}

/**
 * The texts of a column, as UTF-8 or as strings, whichever is asked for. Readers, hashes and writers work on
 * the bytes, so text that no expression touches never becomes a string. Entries may repeat: equal codes
 * mean equal text, but different codes do not mean different text.
 */
export class Dictionary {
  readonly size: number;
  #utf8: Utf8Entries | undefined;
  #strings: string[] | undefined;

  constructor(entries: Utf8Entries | string[]) {
    if (Array.isArray(entries)) {
      this.#strings = entries;
      this.size = entries.length;
    } else {
      this.#utf8 = entries;
      this.size = entries.offsets.length - 1;
    }
  }

  get strings(): string[] {
    this.#strings ??= decodeEntries(this.#utf8!);
    return this.#strings;
  }

  get utf8(): Utf8Entries {
    this.#utf8 ??= encodeEntries(this.#strings!);
    return this.#utf8;
  }
}

// Both directions make one native call for the whole dictionary: a call per entry costs ten times as much.

function decodeEntries({ bytes, offsets }: Utf8Entries): string[] {
  const size = offsets.length - 1;
  const first = offsets[0]!;
  const joined = decoder.decode(bytes.subarray(first, offsets[size]));
  const isAscii = joined.length === offsets[size]! - first;
  const strings = new Array<string>(size);
  for (let entry = 0, start = 0; entry < size; entry++) {
    const end = isAscii
      ? offsets[entry + 1]! - first
      : start + utf16Length(bytes, offsets[entry]!, offsets[entry + 1]!);
    strings[entry] = joined.slice(start, end);
    start = end;
  }
  return strings;
}

function utf16Length(bytes: Uint8Array, start: number, end: number): number {
  let units = 0;
  for (let at = start; at < end; at++) {
    const byte = bytes[at]!;
    if ((byte & 0xc0) !== 0x80) units += byte >= 0xf0 ? 2 : 1;
  }
  return units;
}

function encodeEntries(strings: string[]): Utf8Entries {
  const joined = strings.join('');
  const bytes = encoder.encode(joined);
  const offsets = new Int32Array(strings.length + 1);
  const isAscii = bytes.length === joined.length;
  for (let entry = 0, at = 0; entry < strings.length; entry++) {
    let units = strings[entry]!.length;
    if (isAscii) at += units;
    else {
      while (units > 0) {
        const lead = bytes[at]!;
        at += lead < 0x80 ? 1 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
        units -= lead >= 0xf0 ? 2 : 1;
      }
    }
    offsets[entry + 1] = at;
  }
  return { bytes, offsets };
}
