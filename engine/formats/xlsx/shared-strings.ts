import { Fault } from '../../../core/fault.ts';
import { type TagScanner, type TextSink, tagNamed } from './tag-scanner.ts';

const greatestBytes = 32 << 20;
const [table, item] = [tagNamed('sst'), tagNamed('si')];
const encoder = new TextEncoder();

/** A workbook's texts, which cells refer to by number. They stay UTF-8, at four bytes' overhead each. */
export class SharedStrings implements TextSink {
  readonly bytes: Uint8Array;
  /** String `i` is `bytes[offsets[i]..offsets[i + 1])`. */
  offsets = new Int32Array(1024);
  count = 0;
  #length = 0;
  readonly #fileName: string;

  /** The texts are never longer than the XML that holds them, so one array does and is never copied. */
  constructor(fileName: string, xmlBytes: number) {
    this.#fileName = fileName;
    this.bytes = new Uint8Array(Math.min(xmlBytes, greatestBytes));
  }

  async load(scanner: TagScanner): Promise<void> {
    await scanner.scan(() => {
      for (; ; scanner.commit()) {
        this.#length = this.offsets[this.count]!;
        const tag = scanner.nextTag();
        if (tag === table && (scanner.isClosing || scanner.isEmpty)) return;
        if (tag !== item || scanner.isClosing) continue;
        scanner.copyRichText(item, this);
        this.#endString();
      }
    });
  }

  append(source: Uint8Array, start: number, end: number): void {
    const { bytes } = this;
    if (this.#length + end - start > bytes.length) throw this.#tooLarge();
    for (let from = start, to = this.#length; from < end; ) bytes[to++] = source[from++]!;
    this.#length += end - start;
  }

  appendText(text: string): void {
    const { read, written } = encoder.encodeInto(text, this.bytes.subarray(this.#length));
    if (read < text.length) throw this.#tooLarge();
    this.#length += written;
  }

  #endString(): void {
    if (++this.count === this.offsets.length) {
      if (this.count >= 4 << 20) throw this.#tooLarge();
      const offsets = new Int32Array(2 * this.count);
      offsets.set(this.offsets);
      this.offsets = offsets;
    }
    this.offsets[this.count] = this.#length;
  }

  #tooLarge(): Fault {
    return new Fault(
      'workbook-too-large',
      `"${this.#fileName}" has over 32 MB or 4 million distinct texts. Save the sheet as CSV, or split the workbook.`,
    );
  }
}
