import { and, asc, eq, or, type SQLWrapper, sql } from 'drizzle-orm';
import type { ApiResponse } from '../../../core/api/responses.ts';
import { invalidDefinition } from '../../../core/fault.ts';
import type { Job } from '../../../core/model/job.ts';
import { handedOver } from '../../../core/model/job-owner.ts';
import { db } from '../store/database.ts';
import { getDefinition } from '../store/definitions.ts';
import { draftRows, earlierDraftRows, findDraft } from '../store/drafts.ts';
import { addJobVersion, getJob, jobVersion, saveJob } from '../store/jobs.ts';
import type { Transaction } from '../store/transaction.ts';
import { jobs, jobVersions } from '../tables/definitions.ts';
import { drafts, earlierDrafts } from '../tables/drafts.ts';
import { addAuditDetails } from './audit.ts';
import { keysLostWith } from './credentials.ts';

// A job may spell an address in any letter case. A member's name is always in lower case.

const isAddress = (value: SQLWrapper, email: string) => eq(sql`lower(${value})`, email);
const names = (rows: { name: string }[]) => rows.map(({ name }) => name);

const ownedJobs = (email: string) =>
  names(db.select({ name: jobs.name }).from(jobs).where(isAddress(jobs.owner, email)).orderBy(asc(jobs.name)).all());

const mails = (definition: SQLWrapper, email: string) =>
  sql`exists (select 1 from json_each(${definition}, '$.notifications') where ${isAddress(sql`value ->> 'email'`, email)})`;

/** Selects the drafts that name a member as the owner, and those that still mail them about a job which they own. */
function selectOwned(table: typeof drafts | typeof earlierDrafts, email: string) {
  const isTheirs = or(
    isAddress(sql`${table.definition} ->> 'owner'`, email),
    and(isAddress(jobs.owner, email), mails(table.definition, email)),
  );
  const all = db
    .select({ name: table.name, revision: table.revision })
    .from(table)
    .leftJoin(jobs, eq(jobs.name, table.name));
  return all
    .where(and(eq(table.kind, 'job'), isTheirs))
    .orderBy(asc(table.name))
    .all();
}

const ownedDrafts = (email: string) => names(selectOwned(drafts, email));

function jobsThatMail(email: string) {
  const isLive = eq(jobVersions.id, sql`${jobs.progress} ->> 'versionId'`);
  const live = db.select({ name: jobs.name }).from(jobs).innerJoin(jobVersions, isLive);
  return names(live.where(mails(jobVersions.definition, email)).orderBy(asc(jobs.name)).all());
}

/** What depends on a member, for whoever is about to remove them. */
export function memberHoldings(_: Transaction, email: string): ApiResponse<'Holdings'> {
  getDefinition('member', email);
  return {
    jobs: ownedJobs(email),
    drafts: ownedDrafts(email),
    notifiedBy: jobsThatMail(email),
    keys: keysLostWith(email),
  };
}

/** The new version keeps the pinned inputs. A draft of the version before stays deployable without force. */
function handOverJob(tx: Transaction, name: string, from: string, to: string) {
  const job = getJob(tx, name);
  const { definition, pins, version } = jobVersion(job.progress.versionId);
  const saved = { id: tx.world.newId(), version: version + 1 };
  addJobVersion({ ...saved, job: name, definition: handedOver(definition, from, to), pins, savedAt: tx.now });
  saveJob(tx, { ...job, owner: to, progress: { ...job.progress, versionId: saved.id, version: saved.version } });
  const draft = findDraft('job', name);
  if (draft?.basedOn === version) draftRows.put({ ...draft, basedOn: saved.version });
}

/** The new revision stops an editor that is still open from saving the old owner back. */
function handOverDraft(tx: Transaction, name: string, from: string, to: string) {
  const draft = findDraft('job', name)!;
  draftRows.put({ ...draft, revision: tx.world.newId(), definition: handedOver(draft.definition, from, to) });
  tx.effects.changed.push(['jobs', name]);
}

/** Bringing back an earlier draft must not bring back the old owner. */
function handOverEarlierDrafts(from: string, to: string) {
  for (const key of selectOwned(earlierDrafts, from)) {
    const draft = earlierDraftRows.get({ kind: 'job', ...key })!;
    earlierDraftRows.put({ ...draft, definition: handedOver(draft.definition as Job, from, to) });
  }
}

/** Gives `to` the jobs and drafts that `from` owns, with the emails that those send to `from`. */
export function transferJobs(tx: Transaction, from: string, to: string): ApiResponse<'TransferredJobs'> {
  getDefinition('member', to);
  if (to === from) throw invalidDefinition([{ path: ['to'], message: 'Choose another member.' }]);
  const moved = { jobs: ownedJobs(from), drafts: ownedDrafts(from) };
  handOverEarlierDrafts(from, to);
  for (const name of moved.jobs) handOverJob(tx, name, from, to);
  for (const name of moved.drafts) handOverDraft(tx, name, from, to);
  addAuditDetails(tx, { to, jobs: moved.jobs.length, drafts: moved.drafts.length });
  return moved;
}
