import { Fault, type FaultDetails } from '../../core/fault.ts';
import type { Work } from '../../core/runs/task.ts';
import type { TenantClient } from '../tenant-client.ts';

/** Any other failure is a fault in what was asked. */
const statuses = new Map<string, FaultDetails['status']>([
  ['storage-full', 413],
  ['connection-lost', 502],
  ['worker-lost', 503],
  ['internal-error', 503],
]);

/** Has a runner do work that belongs to no run, and waits for its end. Throws its failure. */
export const runChore = async (tenant: TenantClient, work: Work, key?: string) =>
  awaitChore(tenant, await tenant.tasks.startChore(work, key));

export async function awaitChore(tenant: TenantClient, { id, isRepeat }: { id: string; isRepeat: boolean }) {
  for (;;) {
    const settled = await tenant.object().awaitChore(id, 60_000);
    if (settled && 'cause' in settled) {
      const { code, message, ...details } = settled.cause;
      throw new Fault(code, message, { ...details, status: statuses.get(code) });
    }
    if (settled) return { ...settled, isRepeat };
  }
}
