/** A file that can be read more than once, in order or by range. */
export interface ByteSource {
  /** The file's name or path: it hints at the format and appears in messages. */
  name: string;
  size: number;
  /** The bytes from `offset` on, in chunks of any size. */
  stream(offset?: number): AsyncIterable<Uint8Array>;
  read(offset: number, length: number): Promise<Uint8Array>;
}
