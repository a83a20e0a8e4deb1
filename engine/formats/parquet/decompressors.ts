import { brotliDecompressSync, gunzipSync } from 'node:zlib';
import type { Compressors } from 'hyparquet';
import { decompressLz4, decompressLz4Raw, decompressZstd } from 'hyparquet-compressors';
import { unpackWhole } from '../containers/unpack-whole.ts';

/** Snappy is built into hyparquet. Each is held to the length that the page's header promises. */
export const decompressors: Compressors = {
  GZIP: (input, length) => unpackWhole(gunzipSync, input, length),
  BROTLI: (input, length) => unpackWhole(brotliDecompressSync, input, length),
  ZSTD: (input, length) => (decompressZstd as Unpack)(input, new Uint8Array(length)),
  LZ4: decompressLz4,
  LZ4_RAW: decompressLz4Raw,
};

type Unpack = (input: Uint8Array, output: Uint8Array) => Uint8Array;
