import { and, desc, eq } from 'drizzle-orm';
import { Fault } from '../../../core/fault.ts';
import type { DraftDefinitions, DraftKind } from '../../../core/model/draft.ts';
import { drafts, earlierDrafts, lostDrafts } from '../tables/drafts.ts';
import { db, rowStore } from './database.ts';
import type { Transaction } from './transaction.ts';

const maxEarlierDrafts = 20;

export type Draft<Kind extends DraftKind> = typeof drafts.$inferSelect & { definition: DraftDefinitions[Kind] };

export const draftRows = rowStore(drafts, 'kind', 'name');
export const earlierDraftRows = rowStore(earlierDrafts, 'kind', 'name', 'revision');
export const lostDraftRows = rowStore(lostDrafts, 'author', 'revision');

/** Everybody whose work is in a draft, in the order in which they last saved it. */
export const authorsOf = ({ coauthors, savedBy }: Pick<Draft<DraftKind>, 'coauthors' | 'savedBy'>) =>
  (coauthors ?? []).concat(savedBy ?? []);

export const findDraft = <Kind extends DraftKind>(kind: Kind, name: string) =>
  draftRows.get({ kind, name }) as Draft<Kind> | undefined;

export const draftChangedFault = (message: string) => new Fault('draft-changed', message, { status: 409 });

/** If a `revision` is passed, it must still be the draft's. */
export function getDraft<Kind extends DraftKind>(kind: Kind, name: string, revision?: string) {
  const draft = findDraft(kind, name);
  if (revision !== undefined && revision !== draft?.revision)
    throw draftChangedFault(`The draft of "${name}" has been ${draft ? 'saved' : 'removed'} since you read it.`);
  if (!draft) throw new Fault('not-found', `The ${kind} "${name}" has no draft.`, { status: 404 });
  return draft;
}

const isEarlierDraft = (kind: DraftKind, name: string) =>
  and(eq(earlierDrafts.kind, kind), eq(earlierDrafts.name, name));

export function selectEarlierDrafts(kind: DraftKind, name: string) {
  const { revision, savedAt, savedBy, coauthors } = earlierDrafts;
  const all = db.select({ revision, savedAt, savedBy, coauthors }).from(earlierDrafts);
  return all.where(isEarlierDraft(kind, name)).orderBy(desc(revision)).all();
}

const isLostDraft = (kind: DraftKind, name: string) => and(eq(lostDrafts.kind, kind), eq(lostDrafts.name, name));

const forgetLoss = (revision: string) => void db.delete(lostDrafts).where(eq(lostDrafts.revision, revision)).run();

export function removeEarlierDrafts(kind: DraftKind, name: string) {
  db.delete(earlierDrafts).where(isEarlierDraft(kind, name)).run();
  db.delete(lostDrafts).where(isLostDraft(kind, name)).run();
}

const lostRevisions = (kind: DraftKind, name: string) =>
  new Set(
    db
      .select()
      .from(lostDrafts)
      .where(isLostDraft(kind, name))
      .all()
      .map(({ revision }) => revision),
  );

/** Copies a draft to the earlier drafts. If there are too many, the oldest goes whose authors know of its loss. */
export function keepDraft(draft: Draft<DraftKind>) {
  const { kind, name } = draft;
  const older = selectEarlierDrafts(kind, name);
  earlierDraftRows.put(draft);
  if (older.length < maxEarlierDrafts) return;
  const lost = lostRevisions(kind, name);
  const { revision } = older.findLast((each) => !lost.has(each.revision)) ?? older.at(-1)!;
  earlierDraftRows.remove({ kind, name, revision });
  forgetLoss(revision);
}

/** Records, for each author but the caller, that the draft was replaced or discarded. */
export function recordLoss({ caller, now, effects }: Transaction, draft: Draft<DraftKind>) {
  const { kind, name, revision } = draft;
  const replacedBy = caller?.name ?? null;
  for (const author of authorsOf(draft)) {
    if (author === replacedBy) continue;
    lostDraftRows.put({ author, revision, kind, name, replacedBy, replacedAt: now });
    effects.changed.push(['lostDrafts', name]);
  }
}

/** If the definition is that of an earlier draft, that draft is no longer lost. Returns its authors. */
export function reclaimDraft(kind: DraftKind, name: string, definition: DraftDefinitions[DraftKind]) {
  const { revision, savedBy, coauthors } = earlierDrafts;
  const isSame = and(isEarlierDraft(kind, name), eq(earlierDrafts.definition, definition));
  const found = db.select({ revision, savedBy, coauthors }).from(earlierDrafts).where(isSame).all();
  for (const each of found) forgetLoss(each.revision);
  return found.flatMap(authorsOf);
}

export function removeAllDrafts(kind: DraftKind, name: string) {
  draftRows.remove({ kind, name });
  removeEarlierDrafts(kind, name);
}
