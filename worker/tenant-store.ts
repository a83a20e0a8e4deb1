import pLimit from 'p-limit';
import type { BlobStore } from '../engine/blob-store.ts';
import { withR2Retries } from './r2-retries.ts';
import { maxConcurrentCalls, responseTimeoutMs, withTimeout } from './timeouts.ts';

/** The prefix of all of a tenant's R2 keys. */
export const tenantPrefix = (tenantId: string) => `tenants/${tenantId}/`;

export const scratchPrefix = (taskId: string) => `scratch/${taskId}/`;

const keysPerDelete = 1000;

/** Reads a body of known length with fewer copies than `arrayBuffer`. Requesting an extra byte ends the stream. */
async function readExactly(body: ReadableStream, length: number): Promise<Uint8Array> {
  const { value = new Uint8Array(0) } = await body
    .getReader({ mode: 'byob' })
    .readAtLeast(length + 1, new Uint8Array(length + 1));
  if (value.length !== length) throw new Error(`The bucket gave ${value.length} bytes in place of ${length}.`);
  return value;
}

export function tenantStore(bucket: R2Bucket, tenantId: string): BlobStore {
  const root = tenantPrefix(tenantId);
  const read: BlobStore['get'] = async (key, range) => {
    const object = await bucket.get(root + key, { range });
    return object
      ? readExactly(object.body, Math.min(range?.length ?? Infinity, object.size - (range?.offset ?? 0)))
      : undefined;
  };
  const limiter = pLimit(maxConcurrentCalls);
  // Every call needs a timeout, or a task that awaits a hung call would stay alive forever.
  const callBucket = <Result>(call: () => Promise<Result>) =>
    withR2Retries(() => limiter(() => withTimeout(responseTimeoutMs, call())));
  return {
    get: (key, range) => callBucket(() => read(key, range)),
    async put(key, bytes) {
      await callBucket(() => bucket.put(root + key, bytes));
    },
    async delete(keys) {
      for (let at = 0; at < keys.length; at += keysPerDelete) {
        await bucket.delete(keys.slice(at, at + keysPerDelete).map((key) => root + key));
      }
    },
  };
}

export async function* listPages(bucket: R2Bucket, prefix: string, delimiter?: string, start?: string) {
  for (let cursor = start; ; ) {
    const page = await bucket.list({ prefix, delimiter, cursor });
    yield page;
    if (!page.truncated) return;
    cursor = page.cursor;
  }
}

export async function deleteUnder(bucket: R2Bucket, prefix: string) {
  for await (const { objects } of listPages(bucket, prefix))
    if (objects.length > 0) await bucket.delete(objects.map(({ key }) => key));
}
