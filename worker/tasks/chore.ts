import { Fault } from '../../core/fault.ts';
import type { Work } from '../../core/runs/task.ts';
import type { TenantClient } from '../tenant-client.ts';

/** Has a runner do work that belongs to no run, and waits for its end. Throws its failure. */
export const runChore = async (tenant: TenantClient, work: Work, key?: string) =>
  awaitChore(tenant, await tenant.tasks.startChore(work, key));

export async function awaitChore(tenant: TenantClient, { id, isRepeat }: { id: string; isRepeat: boolean }) {
  for (;;) {
    const settled = await tenant.object().awaitChore(id, 60_000);
    if (settled && 'cause' in settled) {
      const { code, message } = settled.cause;
      throw new Fault(code, message, code === 'storage-full' ? { status: 413 } : {});
    }
    if (settled) return { ...settled, isRepeat };
  }
}
