import { and, eq, sql } from 'drizzle-orm';
import { db } from '../database.ts';
import { settingsOf } from '../settings.ts';
import { datasets, versions } from '../tables/catalogue.ts';
import type { Transaction } from '../transaction.ts';

const latestBytes = db
  .select({ bytes: sql<number>`total(${versions.record} ->> 'byteSize')` })
  .from(datasets)
  .innerJoin(versions, and(eq(versions.dataset, datasets.name), eq(versions.version, datasets.latest)))
  .prepare();

export const storageLimit = (tx: Transaction) => settingsOf(tx).limits?.storageBytes ?? null;

export const storageOperations = {
  limit: storageLimit,
  describe: (tx: Transaction) => ({ datasets: latestBytes.get()!.bytes, limit: storageLimit(tx) }),
};
