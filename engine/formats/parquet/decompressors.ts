import { brotliDecompressSync, gunzipSync } from 'node:zlib';
import type { Compressors } from 'hyparquet';
import { decompressLz4, decompressLz4Raw, decompressZstd } from 'hyparquet-compressors';

/** Snappy is built into hyparquet. Each is held to the length that the page's header promises. */
export const decompressors: Compressors = {
  GZIP: (input, length) => new Uint8Array(gunzipSync(input, { maxOutputLength: length + 1 })),
  BROTLI: (input, length) => new Uint8Array(brotliDecompressSync(input, { maxOutputLength: length + 1 })),
  ZSTD: (input, length) => (decompressZstd as Unpack)(input, new Uint8Array(length)),
  LZ4: decompressLz4,
  LZ4_RAW: decompressLz4Raw,
};

type Unpack = (input: Uint8Array, output: Uint8Array) => Uint8Array;
