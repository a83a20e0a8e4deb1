import { Fault, type FaultDetails } from '../../core/fault.ts';
import type { FaultCode } from '../../core/fault-codes.ts';
import type { Work } from '../../core/runs/task.ts';
import type { TenantClient } from '../tenant-client.ts';

/** The HTTP status for a failed task, by error code. Other codes are treated as errors in the client's request. */
const statuses = new Map<string, FaultDetails['status']>([
  ['dataset-changed', 409],
  ['load-cancelled', 409],
  ['storage-full', 413],
  ['connection-lost', 502],
  ['worker-lost', 503],
  ['internal-error', 503],
]);

/** Starts a task that belongs to no run, such as an upload, and waits for its result. Throws if the task fails. */
export const runBackgroundTask = async (tenant: TenantClient, work: Work, key?: string) =>
  awaitBackgroundTask(tenant, await tenant.tasks.startBackground(work, key));

export async function awaitBackgroundTask(tenant: TenantClient, { id, isRepeat }: { id: string; isRepeat: boolean }) {
  for (;;) {
    const settled = await tenant.object().awaitBackgroundTask(id, 60_000);
    if (settled && 'cause' in settled) {
      const { code, message, ...details } = settled.cause;
      throw new Fault(code as FaultCode, message, { ...details, status: statuses.get(code) });
    }
    if (settled) return { ...settled, isRepeat };
  }
}
