import type { DayRange } from '../../core/model/date-range.ts';
import type { Env } from '../env.ts';
import type { TenantClient } from '../tenant-client.ts';
import { withTimeout } from '../timeouts.ts';
import { findFiles } from './find-files.ts';
import { connectorContext, requireKind, withConnector } from './open-connector.ts';

const listingTimeoutMs = 10_000;

type DatedSource = { connection: string; path: string };

/** Returns the days of `range` on which any source has a file, or undefined if one cannot be listed in time. */
export async function daysWithFiles(env: Env, tenant: TenantClient, sources: DatedSource[], range: DayRange) {
  const context = { ...connectorContext(env, tenant.id), metadataOnly: true };
  async function listAll() {
    const days = new Set<string>();
    for (const { connection, path } of sources) {
      const found = await withConnector(
        connection,
        await tenant.connections.find(connection),
        context,
        async (opened) => {
          const files = requireKind(opened, 'files');
          return files.list && findFiles(files, path, range);
        },
      );
      if (!found) return undefined;
      for (const { day } of found) days.add(day!);
    }
    return days;
  }
  // The runs report a connection's faults themselves.
  return sources.length > 0 ? withTimeout(listingTimeoutMs, listAll()).catch(() => undefined) : undefined;
}
