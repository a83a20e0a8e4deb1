import { tenantSettings } from '../store/settings.ts';
import type { Transaction } from '../store/transaction.ts';

/** The link names the workspace, because its reader may have another one open. */
export function portalLink(tx: Transaction, path: string, query: Record<string, string> = {}) {
  return `${tx.world.publicUrl}${path}?${new URLSearchParams({ ...query, workspace: tenantSettings(tx).id })}`;
}
