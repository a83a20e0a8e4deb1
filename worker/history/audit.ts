import { unescape as unescapeUrl } from 'node:querystring';
import { and, desc, eq, gte, inArray, lt, lte, or, sql } from 'drizzle-orm';
import { drizzle } from 'drizzle-orm/d1';
import type { JsonObject } from '../../core/json.ts';
import type { AuditEntry, AuditFilter } from '../../core/model/audit.ts';
import { type PageRequest, toPageById } from '../../core/page.ts';
import { historyDatabase } from '../directory/history-databases.ts';
import type { Env } from '../env.ts';
import { toJsonArrayChunks } from './archive.ts';
import { auditEntries } from './tables.ts';

// Safe to repeat. A second entry for the same request adds details to the first, or records that the request failed.
const upsert = `insert into audit_entries (tenant_id, id, at, actor, key, kind, outcome, method, path, address, details)
  select ?1, value ->> 'id', value ->> 'at', value ->> 'actor', value ->> 'key', value ->> 'kind', value ->> 'outcome',
    value ->> 'method', value ->> 'path', value ->> 'address', value -> 'details'
  from json_each(?2) where true
  on conflict do update set outcome = iif(excluded.outcome = 'done', outcome, excluded.outcome),
    details = nullif(json_patch(coalesce(details, '{}'), coalesce(excluded.details, '{}')), '{}')`;

/** Decodes a path's escapes, except that of "%" itself, so that decoding twice changes nothing. */
const readablePath = (path: string) => path.replace(/(%(?!25)[\da-f]{2})+/gi, (escapes) => unescapeUrl(escapes));

/** The form in which earlier releases stored a path, with the characters that URLs reserve still escaped. */
const escapedPath = (path: string) => path.replace(/[#$&+,:;=?@]/g, encodeURIComponent);

const storedForms = (text: string) => [...new Set([readablePath(text), escapedPath(readablePath(text))])];

export async function archiveAudit(env: Env, tenantId: string, entries: AuditEntry[]) {
  const db = await historyDatabase(env, tenantId);
  // The key's name is stored among the details, and `listAudit` takes it out again.
  const stored = entries.map(({ keyName, path, details, ...entry }) => ({
    ...entry,
    path: readablePath(path),
    details: keyName === undefined ? details : { ...details, keyName },
  }));
  await db.batch([...toJsonArrayChunks(stored)].map((parameter) => db.prepare(upsert).bind(tenantId, parameter)));
}

/** Matches a path and all paths under it. "0" is the character after "/". */
const isAtOrBelow = (path: string) =>
  or(eq(auditEntries.path, path), and(gte(auditEntries.path, `${path}/`), lt(auditEntries.path, `${path}0`)));

const mentions = (text: string) =>
  sql`instr(lower(${auditEntries.path} || ' ' || coalesce(json_remove(${auditEntries.details}, '$.keyName'), '')), lower(${text})) > 0`;

function viewEntry({ tenantId: _, at, path, details: stored, ...entry }: typeof auditEntries.$inferSelect) {
  const { keyName, ...details } = (stored ?? {}) as JsonObject & Pick<AuditEntry, 'keyName'>;
  const hasDetails = Object.keys(details).length > 0;
  return {
    ...entry,
    at: new Date(at).toISOString(),
    path: readablePath(path),
    keyName,
    details: hasDetails ? details : null,
  };
}

export async function listAudit(env: Env, tenantId: string, filter: AuditFilter) {
  const { actor, key, kind, outcome, path, search, after, before, cursor } = filter;
  const conditions = [
    eq(auditEntries.tenantId, tenantId),
    actor === undefined ? undefined : eq(auditEntries.actor, actor.includes('@') ? actor.toLowerCase() : actor),
    key === undefined ? undefined : eq(auditEntries.key, key),
    kind && inArray(auditEntries.kind, kind),
    outcome && inArray(auditEntries.outcome, outcome),
    path === undefined ? undefined : or(...storedForms(path.replace(/\/$/, '')).map(isAtOrBelow)),
    search ? or(...storedForms(search.trim()).map(mentions)) : undefined,
    after === undefined ? undefined : gte(auditEntries.at, after),
    before === undefined ? undefined : lte(auditEntries.at, before),
    cursor === undefined ? undefined : lt(auditEntries.id, cursor),
  ];
  const rows = await drizzle(await historyDatabase(env, tenantId))
    .select()
    .from(auditEntries)
    .where(and(...conditions))
    .orderBy(desc(auditEntries.id))
    .limit(filter.limit + 1);
  return toPageById(rows, filter, viewEntry);
}

// Steps from each actor to the next in the index, so the cost does not grow with the length of the log.
const distinctActors = `with recursive found(name) as (
    select min(actor) from audit_entries where tenant_id = ?1 and actor > ?2
    union all
    select (select min(actor) from audit_entries where tenant_id = ?1 and actor > name) from found where name is not null
  ) select name from found where name is not null limit ?3`;

/** Lists everybody who has an entry, including those who have since been removed. */
export async function listAuditActors(env: Env, tenantId: string, { cursor = '', limit }: PageRequest) {
  const db = await historyDatabase(env, tenantId);
  const { results } = await db
    .prepare(distinctActors)
    .bind(tenantId, cursor, limit + 1)
    .all<{ name: string }>();
  const items = results.slice(0, limit);
  return { items, nextCursor: results.length > limit ? items.at(-1)!.name : null };
}
