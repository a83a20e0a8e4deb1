import type { ByteSource } from '../../byte-source.ts';
import { corruptFile, unsupportedFile } from './faults.ts';
import { readExactly } from './sources.ts';

const block = 512;
const greatestHeaderBytes = 2 ** 20;
const decoder = new TextDecoder();

export interface TarEntry {
  path: string;
  offset: number;
  size: number;
}

function text(bytes: Uint8Array): string {
  const end = bytes.indexOf(0);
  return decoder.decode(end < 0 ? bytes : bytes.subarray(0, end));
}

/** Octal, or big-endian binary when the top bit is set, as for files of 8 GB and more. */
function quantity(bytes: Uint8Array): number {
  if (bytes[0]! & 0x80) return bytes.subarray(1).reduce((sum, byte) => sum * 256 + byte, 0);
  return Number.parseInt(text(bytes).trim() || '0', 8);
}

/** Old tars have no signature, so the checksum is what tells a header. */
export function isTarHeader(bytes: Uint8Array): boolean {
  if (bytes.length < block || !bytes.subarray(0, block).includes(0)) return false;
  let sum = 0;
  for (let at = 0; at < block; at++) sum += at >= 148 && at < 156 ? 0x20 : bytes[at]!;
  return sum === quantity(bytes.subarray(148, 156));
}

function pathOf(header: Uint8Array): string {
  const prefix = text(header.subarray(257, 263)) === 'ustar' ? text(header.subarray(345, 500)) : '';
  return (prefix ? `${prefix}/` : '') + text(header.subarray(0, 100));
}

/** The regular files of a tar, in order. It only ever reads forward. */
export async function* readTarEntries(tar: ByteSource): AsyncGenerator<TarEntry> {
  let announced: { path?: string; size?: string } = {};
  for (let at = 0; ; ) {
    const header = await readExactly(tar, at, block);
    if (header.every((byte) => byte === 0)) {
      // A gzip around the tar checks its CRC only at its very end.
      if (!Number.isFinite(tar.size)) for await (const _ of tar.stream(at));
      return;
    }
    const type = String.fromCharCode(header[156]!);
    const size = Number(announced.size ?? quantity(header.subarray(124, 136)));
    const describesNext = type === 'L' || type === 'x';
    if (!isTarHeader(header) || !(size >= 0) || (describesNext && size > greatestHeaderBytes)) {
      throw corruptFile(tar.name, `the tar header at byte ${at} cannot be read`);
    }
    const offset = at + block;
    at = offset + Math.ceil(size / block) * block;
    if (describesNext) {
      const content = text(await readExactly(tar, offset, size));
      if (/^\d+ GNU\.sparse\./m.test(content)) throw sparse(tar);
      announced =
        type === 'L'
          ? { path: content }
          : { path: /^\d+ path=(.*)$/m.exec(content)?.[1], size: /^\d+ size=(\d+)$/m.exec(content)?.[1] };
      continue;
    }
    if (type === 'S') throw sparse(tar);
    if ('07\0'.includes(type)) yield { path: (announced.path ?? pathOf(header)).replace(/^\.\//, ''), offset, size };
    announced = {};
  }
}

const sparse = (tar: ByteSource) => unsupportedFile(tar.name, 'a tar of sparse files', 'Make it without --sparse.');
