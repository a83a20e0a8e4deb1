import type { BlobStore } from '../engine/blob-store.ts';
import { answerTimeoutMs, within } from './connectors/patience.ts';

/** Every key of a tenant lies under this. */
export const tenantPrefix = (tenantId: string) => `tenants/${tenantId}/`;

export const scratchPrefix = (taskId: string) => `scratch/${taskId}/`;

const keysPerDelete = 1000;

export function tenantStore(bucket: R2Bucket, tenantId: string): BlobStore {
  const root = tenantPrefix(tenantId);
  const read: BlobStore['get'] = async (key, range) => {
    const object = await bucket.get(root + key, { range });
    return object ? new Uint8Array(await object.arrayBuffer()) : undefined;
  };
  // A task's heartbeat goes on while it awaits, so a call that never ends would hold its lease for good.
  return {
    get: (key, range) => within(answerTimeoutMs, read(key, range)),
    async put(key, bytes) {
      await within(answerTimeoutMs, bucket.put(root + key, bytes));
    },
    async delete(keys) {
      for (let at = 0; at < keys.length; at += keysPerDelete) {
        await bucket.delete(keys.slice(at, at + keysPerDelete).map((key) => root + key));
      }
    },
  };
}

export async function deleteUnder(bucket: R2Bucket, prefix: string) {
  for (let isMore = true; isMore; ) {
    const { objects, truncated } = await bucket.list({ prefix });
    if (objects.length > 0) await bucket.delete(objects.map(({ key }) => key));
    isMore = truncated;
  }
}
