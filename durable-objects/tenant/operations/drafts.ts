import { asc, desc, eq } from 'drizzle-orm';
import type { RunView } from '../../../core/api/responses/runs.ts';
import { Fault, notFound } from '../../../core/fault.ts';
import type { Deployment, DraftChange, DraftDefinitions, DraftKind } from '../../../core/model/draft.ts';
import { parse } from '../../../core/model/parse.ts';
import { project } from '../../../core/model/project.ts';
import type { PageRequest } from '../../../core/page.ts';
import { pager } from '../store/database.ts';
import * as store from '../store/drafts.ts';
import { findProject } from '../store/projects.ts';
import type { Transaction } from '../store/transaction.ts';
import { drafts, lostDrafts } from '../tables/drafts.ts';
import { type DeployOptions, deploy, liveVersionOf, type Trigger } from './deployments.ts';
import { projectOperations } from './projects.ts';

// The draft protocol. job-drafts.ts and project-drafts.ts adapt it to the fields and headers of their routes.

interface KindRules<Definition> {
  /** Returns zero if nothing of this name is live. */
  liveVersion(tx: Transaction, name: string): number;
  /** Checks the definition and makes it live. If a check fails, it throws or returns a failed run. */
  makeLive(tx: Transaction, name: string, definition: Definition, options: DeployOptions): RunView | undefined;
  /** The request field that lets a draft replace a version that went live after it was begun. */
  forceField: string;
}

const kinds: { [Kind in DraftKind]: KindRules<DraftDefinitions[Kind]> } = {
  job: { liveVersion: liveVersionOf, makeLive: deploy, forceField: 'force' },
  project: {
    liveVersion: (_, name) => findProject(name)?.version ?? 0,
    makeLive: (tx, name, definition) => void projectOperations.put(tx, name, parse(project, definition)),
    forceField: 'overwrite',
  },
};

/** Saves over the `revision` that the caller read. That one is kept, unless its own author is continuing it. */
export function saveDraft(tx: Transaction, kind: DraftKind, name: string, change: DraftChange) {
  const { definition, revision, keepReplaced } = change;
  if (revision === undefined && store.findDraft(kind, name))
    throw store.draftChangedFault(`"${name}" already has a draft. Read it, and save with its revision or ETag.`);
  const replaced = revision === undefined ? undefined : store.getDraft(kind, name, revision);
  const savedBy = tx.caller?.name ?? null;
  if (replaced && (keepReplaced || replaced.savedBy !== savedBy)) store.keepDraft(replaced);
  if (replaced && keepReplaced) store.recordLoss(tx, replaced);
  // A replacement builds on nobody's work, unless it brings back an earlier draft.
  const builtOn = replaced && !keepReplaced ? store.authorsOf(replaced) : store.reclaimDraft(kind, name, definition);
  const others = [...new Set(builtOn)].filter((author) => author !== savedBy);
  const authorship = { savedAt: tx.now, savedBy, coauthors: others.length > 0 ? others : null };
  const basedOn = change.basedOn ?? replaced?.basedOn ?? kinds[kind].liveVersion(tx, name);
  store.draftRows.put({ kind, name, revision: tx.world.newId(), basedOn, ...authorship, definition });
}

export function discardDraft(tx: Transaction, kind: DraftKind, name: string, revision?: string) {
  const draft = store.getDraft(kind, name, revision);
  store.keepDraft(draft);
  store.recordLoss(tx, draft);
  store.draftRows.remove({ kind, name });
}

export function makeDraftLive<Kind extends DraftKind>(
  tx: Transaction,
  kind: Kind,
  name: string,
  { revision, force, replaces, acceptColumns, trigger = 'api' }: Deployment & { trigger?: Trigger },
) {
  const { liveVersion, makeLive, forceField } = kinds[kind];
  const draft = store.getDraft(kind, name, revision);
  const live = liveVersion(tx, name);
  if (live !== (replaces ?? draft.basedOn) && !force) {
    const message = `Version ${live} of "${name}" is newer than this draft. Set "${forceField}" to replace it.`;
    throw new Fault(`${kind}-changed`, message, { status: 409 });
  }
  const run = makeLive(tx, name, draft.definition, { trigger, acceptColumns });
  if (!run || run.state === 'success') store.draftRows.remove(draft);
  return run;
}

export type DraftSummary = Omit<store.Draft<DraftKind>, 'definition'>;

export const listDrafts = <Item>(kind: DraftKind, request: PageRequest, view: (draft: DraftSummary) => Item) =>
  pager(drafts, 'name', asc, 'definition')(request, view, eq(drafts.kind, kind));

const summariseEarlier = (draft: Pick<DraftSummary, 'revision' | 'savedAt' | 'savedBy' | 'coauthors'>) => ({
  revision: draft.revision,
  savedAt: new Date(draft.savedAt).toISOString(),
  savedBy: draft.savedBy,
  authors: store.authorsOf(draft),
});

export const earlierDraftOperations = {
  list(tx: Transaction, kind: DraftKind, name: string) {
    const rows = store.selectEarlierDrafts(kind, name);
    if (!rows[0] && !store.findDraft(kind, name) && !kinds[kind].liveVersion(tx, name)) throw notFound(kind, name);
    return { items: rows.map(summariseEarlier), nextCursor: null };
  },
  get(_: Transaction, kind: DraftKind, name: string, revision: string) {
    const draft = store.earlierDraftRows.get({ kind, name, revision });
    if (!draft) throw notFound('earlier draft', revision);
    return { ...summariseEarlier(draft), definition: draft.definition };
  },
  remove: (_: Transaction, kind: DraftKind, name: string) => store.removeEarlierDrafts(kind, name),
  /** Lists the caller's drafts that somebody else replaced or discarded. */
  listLost: (tx: Transaction, request: PageRequest) =>
    pager(lostDrafts, 'revision', desc)(
      request,
      ({ author: _, ...lost }) => ({ ...lost, replacedAt: new Date(lost.replacedAt).toISOString() }),
      eq(lostDrafts.author, tx.caller!.name),
    ),
  dismissLost: (tx: Transaction, revision: string) => store.lostDraftRows.remove({ author: tx.caller!.name, revision }),
};
