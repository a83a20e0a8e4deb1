import type { ByteSource } from '../../engine/byte-source.ts';
import type { FileEntry } from './connector.ts';
import { connectionLost, lostUnlessNamed } from './faults.ts';

/** A file as a source, given a way to read a range. A range that comes short is a lost connection, never an end. */
export function rangedSource(
  file: FileEntry,
  readRange: (offset: number, length: number) => AsyncIterable<Uint8Array>,
): ByteSource {
  async function* whole(offset: number, wanted: number) {
    const length = Math.min(wanted, file.size - offset);
    if (length <= 0) return;
    let received = 0;
    try {
      for await (const chunk of readRange(offset, length)) {
        received += chunk.length;
        yield chunk;
      }
    } catch (error) {
      throw lostUnlessNamed(error, `the reading of "${file.path}"`);
    }
    if (received !== length) {
      throw connectionLost(`the reading of "${file.path}"`, `${received} of ${length} bytes came.`);
    }
  }
  return {
    name: file.name ?? file.path,
    size: file.size,
    stream: (offset = 0) => whole(offset, file.size),
    async read(offset, length) {
      const bytes = new Uint8Array(Math.max(0, Math.min(length, file.size - offset)));
      let at = 0;
      for await (const chunk of whole(offset, length)) {
        bytes.set(chunk, at);
        at += chunk.length;
      }
      return bytes;
    },
  };
}

const bucketRangeBytes = 4 << 20;

/** The local runtime copies all of a range of R2 before it does anything else, so a long one would hold up other jobs. */
export function* bucketRanges(offset: number, length: number) {
  for (let done = 0; done < length; done += bucketRangeBytes)
    yield { offset: offset + done, length: Math.min(bucketRangeBytes, length - done) };
}
