import type { ByteSource } from '../../byte-source.ts';
import { collect } from './sources.ts';

export const defaultWindowBytes = 3 * 2 ** 20;

/**
 * Presents bytes that can only be made in order, such as the output of an inflater, as a source. It keeps the
 * maker open and remembers the last few megabytes, so that a look at the head of a file and then a pass through it,
 * or through each member of a tar in turn, unpacks everything once. Going further back starts again from the top.
 */
export class SequentialSource implements ByteSource {
  readonly name: string;
  /** Infinity, where the container does not say, until the end has been seen. */
  size: number;
  readonly #open: () => AsyncGenerator<Uint8Array>;
  readonly #breathe: () => Promise<void>;
  readonly #windowBytes: number;
  #maker: AsyncGenerator<Uint8Array> | undefined;
  #window: Uint8Array[] = [];
  #windowStart = 0;
  #windowEnd = 0;
  #turn: Promise<unknown> = Promise.resolve();

  constructor(
    name: string,
    size: number,
    open: () => AsyncGenerator<Uint8Array>,
    breathe: () => Promise<void>,
    windowBytes = defaultWindowBytes,
  ) {
    this.#windowBytes = windowBytes;
    this.name = name;
    this.size = size;
    this.#open = open;
    this.#breathe = breathe;
  }

  async *stream(offset = 0): AsyncGenerator<Uint8Array> {
    for (let at = offset; ; ) {
      const next = this.#turn.then(() => this.#chunkAt(at));
      this.#turn = next.catch(() => this.close());
      const chunk = await next;
      if (!chunk) return;
      at += chunk.length;
      yield chunk;
    }
  }

  read(offset: number, length: number): Promise<Uint8Array> {
    return collect(this.stream(offset), length);
  }

  /** Lets go of the stream underneath. A later read opens it again. */
  async close(): Promise<void> {
    const maker = this.#maker;
    this.#maker = undefined;
    this.#window = [];
    this.#windowStart = this.#windowEnd = 0;
    await maker?.return(undefined);
  }

  async #chunkAt(offset: number): Promise<Uint8Array | undefined> {
    if (offset < this.#windowStart) await this.close();
    this.#maker ??= this.#open();
    while (offset >= this.#windowEnd) {
      if (offset > this.#windowEnd) await this.#breathe();
      const { done, value } = await this.#maker.next();
      if (done) {
        this.size = this.#windowEnd;
        return undefined;
      }
      while (this.#windowEnd - this.#windowStart > this.#windowBytes) this.#windowStart += this.#window.shift()!.length;
      this.#window.push(value);
      this.#windowEnd += value.length;
      // A checksum is tested at the maker's end, which a reader that counts its bytes would never ask for.
      if (this.#windowEnd === this.size) await this.#maker.next();
    }
    for (let index = this.#window.length - 1, start = this.#windowEnd; ; index--) {
      const chunk = this.#window[index]!;
      start -= chunk.length;
      if (start <= offset) return chunk.subarray(offset - start);
    }
  }
}
