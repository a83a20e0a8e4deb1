import picomatch from 'picomatch';
import { isAuxiliary } from '../../../core/auxiliary-files.ts';
import { Fault } from '../../../core/fault.ts';
import { compressionSuffix } from '../../../core/file-names.ts';
import type { BlobStore } from '../../blob-store.ts';
import type { ByteSource } from '../../byte-source.ts';
import { Allowance } from './allowance.ts';
import { compoundSignature } from './compound-file.ts';
import { unsupportedFile } from './faults.ts';
import { gunzip, gzipSignature, statedSize } from './gzip.ts';
import { SequentialSource } from './sequential-source.ts';
import { bytesSource, hasSignature, sliceSource, spill } from './sources.ts';
import { isTarHeader, readTarEntries } from './tar.ts';
import { readZipDirectory, streamZipEntry } from './zip.ts';
import { isZstd, unzstd } from './zstd.ts';

const greatestDepth = 4;
const greatestMemberCount = 50_000;
const headBytes = 512;
/** A compressed file this small is unpacked whole, which gives it a size. */
const smallBytes = 2 * 2 ** 20;

const containerName = /\.(gz|gzip|tgz|zstd?|tzst|tar|zip)$/i;
const tableName = /\.(csv|tsv|txt|(nd)?jsonl?|xml|xls[xmb]?|ods|parquet)$/i;
/** Zips that are documents: XLSX and its kin. Their readers open them, or say why not. */
const documentPart = /^\/?(\[Content_Types\]\.xml|xl\/workbook\.xml|META-INF\/manifest\.xml)$/i;

const otherPackers: [signature: string, name: string][] = [
  ['7z\xbc\xaf\x27\x1c', '7-Zip'],
  ['Rar!\x1a\x07', 'RAR'],
  ['\xfd7zXZ\0', 'xz'],
  ['\x04\x22\x4d\x18', 'LZ4'],
  ['BZh91AY&SY', 'bzip2'],
];

export interface UnpackOptions {
  /** Where a large XLSX, Parquet or zip file inside a compressed one is copied, to be read by range. */
  scratch: { store: BlobStore; prefix: string };
  breathe: () => Promise<void>;
  /** A glob for the members to take, by path or by base name. Without it, all but auxiliary files are taken. */
  pattern?: string;
  /** How many files to pass over, when resuming. */
  skip?: number;
}

/**
 * The data files in `source`: itself if it is plain, else whatever its gzip, Zstandard, zip and tar layers hold, named
 * `archive.zip/member.csv`. Read each before asking for the next. A large compressed file's `size` is Infinity.
 */
export async function* unpack(source: ByteSource, options: UnpackOptions): AsyncGenerator<ByteSource> {
  const unpacking = new Unpacking(source, options);
  yield* unpacking.open(source, 0, true);
  if (unpacking.fileCount > 0) return;
  const wanted = options.pattern ? `file that matches "${options.pattern}"` : 'data file';
  throw new Fault('empty-archive', `"${source.name}" holds no ${wanted}.`);
}

class Unpacking {
  fileCount = 0;
  #memberCount = 0;
  #spillCount = 0;
  readonly #root: string;
  readonly #options: UnpackOptions;
  readonly #allowance: Allowance;
  readonly #matches: (path: string) => boolean;

  constructor(source: ByteSource, options: UnpackOptions) {
    this.#root = source.name;
    this.#options = options;
    this.#allowance = new Allowance(source);
    const matches = options.pattern ? picomatch(options.pattern, { nocase: true, dot: true }) : undefined;
    this.#matches = (path) =>
      !matches || matches(path) || matches(path.slice(path.lastIndexOf('/') + 1)) || containerName.test(path);
  }

  /** `ranged` says that any range of `source` is cheap to read. */
  async *open(source: ByteSource, depth: number, ranged: boolean): AsyncGenerator<ByteSource> {
    if (depth > greatestDepth) {
      throw new Fault('archive-bomb', `"${this.#root}" has more than ${greatestDepth} layers of packing.`);
    }
    const head = source.size === 0 ? new Uint8Array() : await source.read(0, Math.min(headBytes, source.size));
    if (hasSignature(head, gzipSignature)) return yield* this.#compressed(source, depth, gunzip, ranged);
    if (isZstd(head)) return yield* this.#compressed(source, depth, unzstd, false);
    if (isTarHeader(head)) return yield* this.#tar(source, depth, ranged);
    const packer = otherPackers.find(([signature]) => hasSignature(head, signature));
    if (packer) throw unsupportedFile(source.name, `packed with ${packer[1]}`, 'Use gzip, Zstandard, zip or tar.');
    const isZip = hasSignature(head, 'PK\x03\x04') || hasSignature(head, 'PK\x05\x06');
    const file =
      !ranged && (isZip || hasSignature(head, compoundSignature) || hasSignature(head, 'PAR1'))
        ? await this.#spill(source)
        : source;
    if (isZip) yield* this.#zip(file, depth);
    else if (this.#takesNext()) yield file;
  }

  #takesNext(): boolean {
    return this.fileCount++ >= (this.#options.skip ?? 0);
  }

  #spill(source: ByteSource): Promise<ByteSource> {
    const { store, prefix } = this.#options.scratch;
    return spill(source, store, `${prefix}/unpacked-${this.#spillCount++}`);
  }

  /** `statesSize` says that the last bytes, which are cheap to read, give the unpacked size. */
  async *#compressed(
    packed: ByteSource,
    depth: number,
    decode: typeof gunzip,
    statesSize: boolean,
  ): AsyncGenerator<ByteSource> {
    const allowance = this.#allowance;
    let counted = 0;
    async function* inflate() {
      let size = 0;
      for await (const chunk of decode(packed.name, packed.stream())) {
        size += chunk.length;
        allowance.spend(Math.max(0, size - counted));
        counted = Math.max(counted, size);
        yield chunk;
      }
    }
    const name = packed.name.replace(compressionSuffix, '');
    const content = new SequentialSource(name, Infinity, inflate, this.#options.breathe);
    try {
      const start = await content.read(0, smallBytes);
      const isSmall = start.length < smallBytes;
      // A gzip ends with its size, unless it is cut off. Unpacking alone tells which, far sooner than reading rows would.
      if (!isSmall && statesSize && !allowance.covers(await statedSize(packed)))
        await content.read(Number.MAX_SAFE_INTEGER, 1);
      yield* this.open(isSmall ? bytesSource(name, start) : content, depth + 1, isSmall);
    } finally {
      await content.close();
    }
  }

  async *#tar(tar: ByteSource, depth: number, ranged: boolean): AsyncGenerator<ByteSource> {
    for await (const { path, offset, size } of readTarEntries(tar)) {
      if (!this.#opens(path, size)) continue;
      yield* this.open(sliceSource(`${tar.name}/${path}`, tar, offset, size), depth + 1, ranged);
    }
  }

  async *#zip(zip: ByteSource, depth: number): AsyncGenerator<ByteSource> {
    const entries = await readZipDirectory(zip);
    if (entries.some(({ path }) => documentPart.test(path))) {
      if (this.#takesNext()) yield zip;
      return;
    }
    for (const { size } of entries) this.#allowance.spend(size);
    for (const entry of entries) {
      if (!this.#opens(entry.path, entry.size)) continue;
      const name = `${zip.name}/${entry.path}`;
      const member = new SequentialSource(name, entry.size, () => streamZipEntry(zip, entry), this.#options.breathe);
      try {
        yield* this.open(member, depth + 1, false);
      } finally {
        await member.close();
      }
    }
  }

  /** Whether a member has to be looked into. One that a resumed read has already taken is only counted. */
  #opens(path: string, size: number): boolean {
    if (++this.#memberCount > greatestMemberCount) {
      throw new Fault('too-many-files', `"${this.#root}" holds more than 50,000 files. Split the archive.`);
    }
    if (size === 0 || !this.#matches(path) || isAuxiliary(path, this.#matches)) return false;
    if (this.fileCount >= (this.#options.skip ?? 0) || !tableName.test(path)) return true;
    this.fileCount++;
    return false;
  }
}
