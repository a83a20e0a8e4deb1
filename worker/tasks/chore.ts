import { Fault } from '../../core/fault.ts';
import type { Work } from '../../core/runs/task.ts';
import type { TenantClient } from '../tenant-client.ts';

/** Has a runner do work that belongs to no run, and waits for its end. Throws its failure. */
export async function runChore(tenant: TenantClient, work: Work) {
  const id = await tenant.tasks.startChore(work);
  for (;;) {
    const settled = await tenant.object().awaitChore(id, 60_000);
    if (settled && 'cause' in settled) {
      const { code, message } = settled.cause;
      throw new Fault(code, message, code === 'storage-full' ? { status: 413 } : {});
    }
    if (settled) return settled;
  }
}
