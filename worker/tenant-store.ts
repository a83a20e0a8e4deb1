import pLimit from 'p-limit';
import type { BlobStore } from '../engine/blob-store.ts';
import { patiently } from './bucket-patience.ts';
import { answerTimeoutMs, callsAtOnce, within } from './connectors/patience.ts';

/** Every key of a tenant lies under this. */
export const tenantPrefix = (tenantId: string) => `tenants/${tenantId}/`;

export const scratchPrefix = (taskId: string) => `scratch/${taskId}/`;

const keysPerDelete = 1000;

/** `arrayBuffer` would gather small pieces and copy them again. Asking for a byte too many also ends the stream. */
async function bytesOf(body: ReadableStream, length: number): Promise<Uint8Array> {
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
      ? bytesOf(object.body, Math.min(range?.length ?? Infinity, object.size - (range?.offset ?? 0)))
      : undefined;
  };
  const inTurn = pLimit(callsAtOnce);
  // A task's heartbeat goes on while it awaits, so a call that never ends would hold its lease for good.
  const ask = <Result>(call: () => Promise<Result>) => patiently(() => inTurn(() => within(answerTimeoutMs, call())));
  return {
    get: (key, range) => ask(() => read(key, range)),
    async put(key, bytes) {
      await ask(() => bucket.put(root + key, bytes));
    },
    async delete(keys) {
      for (let at = 0; at < keys.length; at += keysPerDelete) {
        await bucket.delete(keys.slice(at, at + keysPerDelete).map((key) => root + key));
      }
    },
  };
}

export async function deleteUnder(bucket: R2Bucket, prefix: string) {
  for (let cursor: string | undefined; ; ) {
    const page = await bucket.list({ prefix, cursor });
    if (page.objects.length > 0) await bucket.delete(page.objects.map(({ key }) => key));
    if (!page.truncated) return;
    cursor = page.cursor;
  }
}
