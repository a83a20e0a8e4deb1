import { createHash } from 'node:crypto';
import { bodyOf } from './network.ts';

/** R2, without multipart uploads. `objects` maps a key to `{head, bytes}`. */
export function simulatedBucket(timeline, ask) {
  const objects = new Map();

  function store(key, bytes) {
    const etag = createHash('md5').update(bytes).digest('hex');
    const checksums = { toJSON: () => ({ md5: etag }) };
    const head = { key, size: bytes.length, etag, uploaded: new Date(timeline.now), checksums };
    objects.set(key, { head, bytes });
    return head;
  }

  function get(key, { range, onlyIf } = {}) {
    if (!objects.has(key)) return null;
    const { head, bytes } = objects.get(key);
    if (onlyIf && onlyIf.etagMatches !== head.etag) return head;
    const part = range ? bytes.slice(range.offset, range.offset + range.length) : bytes.slice();
    const text = async () => new TextDecoder().decode(part);
    return { ...head, body: bodyOf(part), arrayBuffer: async () => part.buffer, text };
  }

  function list({ prefix, delimiter, cursor = '', limit = 1000 }) {
    const keys = [...objects.keys()]
      .filter((key) => key.startsWith(prefix) && key > cursor && !(delimiter && key.includes(delimiter, prefix.length)))
      .sort();
    const heads = keys.slice(0, limit).map((key) => objects.get(key).head);
    return { objects: heads, delimitedPrefixes: [], truncated: keys.length > limit, cursor: heads.at(-1)?.key };
  }

  return {
    objects,
    put(key, value, { onlyIf } = {}) {
      const bytes = typeof value === 'string' ? new TextEncoder().encode(value) : new Uint8Array(value);
      return ask('R2', () => (onlyIf && onlyIf.etagMatches !== objects.get(key)?.head.etag ? null : store(key, bytes)));
    },
    get: (key, options) => ask('R2', () => get(key, options)),
    head: (key) => ask('R2', () => objects.get(key)?.head ?? null),
    list: (options) => ask('R2', () => list(options)),
    delete: (keys) => ask('R2', () => [keys].flat().map((key) => objects.delete(key))),
  };
}
