import { Fault } from '../fault.ts';
import { fingerprint, lettersAndDigits, ngramFingerprint, phoneticKey } from './keys.ts';
import { NearIndex } from './near-index.ts';

export const clusterMethods = ['fingerprint', 'ngram', 'phonetic', 'edit-distance'] as const;

export interface Clustering {
  method?: (typeof clusterMethods)[number];
  /** The length of the n-grams, 2 by default. */
  size?: number;
  similarity?: number;
}

export interface CountedValue {
  value: string;
  count: number;
}

export interface Cluster {
  /** The most frequent value in the cluster, which the other values would be changed to. */
  value: string;
  rowCount: number;
  values: CountedValue[];
}

const workPerYield = 1_000_000;
const maxWork = 1_000_000_000;

async function groupByKey(values: CountedValue[], keyOf: (text: string) => string, heartbeat: () => Promise<void>) {
  const groups = new Map<string, CountedValue[]>();
  for (const [at, counted] of values.entries()) {
    if (at % 4096 === 4095) await heartbeat();
    const key = keyOf(counted.value);
    if (key !== '' && !groups.get(key)?.push(counted)) groups.set(key, [counted]);
  }
  return groups;
}

/** Clusters a value with its direct neighbours only, so that a series of small edits cannot join unlike values. */
async function groupByDistance(values: CountedValue[], similarity: number | undefined, heartbeat: () => Promise<void>) {
  const groups = await groupByKey(values, lettersAndDigits, heartbeat);
  const texts = [...groups.keys()];
  const index = new NearIndex(texts, similarity);
  const isTaken = new Uint8Array(texts.length);
  const clusters: CountedValue[][] = [];
  let nextYieldAt = workPerYield;
  for (const [id, text] of texts.entries()) {
    if (isTaken[id]) continue;
    const members = [id, ...index.near(text, id + 1).filter((other) => !isTaken[other])].sort((a, b) => a - b);
    for (const member of members) isTaken[member] = 1;
    clusters.push(members.flatMap((member) => groups.get(texts[member]!)!));
    if (index.work < nextYieldAt) continue;
    if (index.work > maxWork) {
      throw new Fault(
        'too-many-comparisons',
        'Too many values are alike. Raise the similarity, or filter the rows first.',
      );
    }
    nextYieldAt = index.work + workPerYield;
    await heartbeat();
  }
  return clusters;
}

const commonestFirst = (values: CountedValue[]) => values.toSorted((a, b) => b.count - a.count);

/** Finds groups of values that are probably variants of one value. The groups with the most rows come first. */
export async function proposeClusters(
  distinct: CountedValue[],
  { method = 'fingerprint', size = 2, similarity }: Clustering,
  heartbeat: () => Promise<void>,
): Promise<Cluster[]> {
  const values = commonestFirst(distinct);
  const keys = { fingerprint, phonetic: phoneticKey, ngram: (text: string) => ngramFingerprint(text, size) };
  const groups =
    method === 'edit-distance'
      ? await groupByDistance(values, similarity, heartbeat)
      : [...(await groupByKey(values, keys[method], heartbeat)).values()];
  return groups
    .filter((group) => group.length > 1)
    .map((group) => ({
      value: group[0]!.value,
      rowCount: group.reduce((sum, { count }) => sum + count, 0),
      values: commonestFirst(group),
    }))
    .sort((a, b) => b.rowCount - a.rowCount);
}
