import { viewOf } from '../../columns/bytes.ts';
import type { Utf8Entries } from '../../columns/dictionary.ts';
import { bytesOf, indexOfBytes, isAt, onEntries } from './entries.ts';

/** Tests for text that starts with the first part, ends with the last, and holds the others in order between. */
function partsTest(texts: string[]) {
  const [first, ...middle] = texts.map(bytesOf) as [Uint8Array, ...Uint8Array[]];
  const last = middle.pop();
  return ({ bytes, offsets }: Utf8Entries, size: number) => {
    const text = viewOf(bytes);
    const results = new Float64Array(size);
    for (let entry = 0; entry < size; entry++) {
      const start = offsets[entry]!;
      const end = offsets[entry + 1]! - (last?.length ?? 0);
      let at = start + first.length;
      if ((last ? at > end : at !== end) || !isAt(text, start, first) || (last && !isAt(text, end, last))) continue;
      for (let index = 0; index < middle.length && at >= 0; index++) {
        const part = middle[index]!;
        at = indexOfBytes(text, at, end, part);
        if (at >= 0) at += part.length;
      }
      if (at >= 0) results[entry] = 1;
    }
    return results;
  };
}

/** A longer part is left to the runtime's search, which does not slow down on repetitive text. */
const maxPartLength = 64;
const testing = (texts: string[]) => (texts.some((text) => text.length > maxPartLength) ? undefined : partsTest(texts));

export const equalsKernel = onEntries((text: string) => partsTest([text]));
export const containsKernel = onEntries((part: string) => testing(['', part, '']));
export const startsWithKernel = onEntries((part: string) => partsTest([part, '']));
export const endsWithKernel = onEntries((part: string) => partsTest(['', part]));
export const likeKernel = onEntries((pattern: string, mark?: string) =>
  mark === undefined && !pattern.includes('_') ? testing(pattern.split('%')) : undefined,
);

export const lengthKernel = onEntries(() => ({ bytes, offsets }, size) => {
  const lengths = new Float64Array(size);
  for (let entry = 0; entry < size; entry++) lengths[entry] = offsets[entry + 1]! - offsets[entry]!;
  // Only the bytes that continue a character are of interest, and they are rare, so four are ruled out at a time.
  const words = viewOf(bytes);
  const end = offsets[size]!;
  for (let at = offsets[0]!, entry = 0; at < end; at++) {
    while (at + 4 < end && (words.getInt32(at, true) & 0x80808080) === 0) at += 4;
    if ((bytes[at]! & 0xc0) !== 0x80) continue;
    while (offsets[entry + 1]! <= at) entry++;
    lengths[entry]!--;
  }
  return lengths;
});
