// The build puts this in the place of `miniflare`. It is the same package, which starts a second sooner this way:
// Node does not scan its 3 MB for names to export, and one line is mended. Miniflare is pinned to one version.
import assert from 'node:assert';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import { compileFunction } from 'node:vm';

/** The buffer for the runtime's configuration, which holds the whole Worker, is copied for each 4 KB that it grows. */
const growsSlowly = 'new ArrayBuffer(srcBuffer.byteLength + minSize)';
const doubles = 'new ArrayBuffer(2 * (srcBuffer.byteLength + minSize))';

const filename = createRequire(import.meta.url).resolve('miniflare');
const source = readFileSync(filename, 'utf8');
assert(source.includes(growsSlowly), `Miniflare no longer has "${growsSlowly}".`);

const loaded = { exports: {} };
const scope = {
  module: loaded,
  exports: loaded.exports,
  require: createRequire(filename),
  __filename: filename,
  __dirname: dirname(filename),
};
compileFunction(source.replace(growsSlowly, doubles), Object.keys(scope), { filename })(...Object.values(scope));

export const { Log, LogLevel, Miniflare, R2_PLUGIN, Response, WebSocketPair } =
  loaded.exports as typeof import('miniflare');
