import type { ApiResponse } from '../../../core/api/responses.ts';
import { Fault } from '../../../core/fault.ts';
import type { DraftChange } from '../../../core/model/draft.ts';
import type { PageRequest } from '../../../core/page.ts';
import { checkDraft } from '../../../core/recipe/check-draft.ts';
import { authorsOf, draftChangedFault, findDraft, removeAllDrafts } from '../store/drafts.ts';
import { findProject, getProject, versionSaver } from '../store/projects.ts';
import type { Transaction } from '../store/transaction.ts';
import { latestSchema } from '../store/versions.ts';
import { type DraftSummary, discardDraft, listDrafts, makeDraftLive, saveDraft } from './drafts.ts';
import { jobOperations } from './jobs.ts';
import { manualPublishJobs } from './manual-publish.ts';
import { projectOperations } from './projects.ts';

/** The limit on a body is not enough, since YAML can repeat a value by name. */
const maxCharacters = 1_000_000;

const summarise = ({ basedOn, savedAt, savedBy, coauthors }: DraftSummary) => ({
  basedOn: basedOn || null,
  updatedAt: new Date(savedAt).toISOString(),
  savedBy,
  authors: authorsOf({ savedBy, coauthors }),
});

/** Returns what an editor opens: the draft, or else the saved project. */
function viewDraft(name: string): ApiResponse<'ProjectDraft'> {
  const draft = findDraft('project', name);
  const savedVersion = findProject(name)?.version ?? null;
  const { definition } = draft ?? getProject(name);
  const saved = { savedVersion, versionSavedBy: savedVersion === null ? undefined : versionSaver(name, savedVersion) };
  return draft
    ? { definition, etag: `"${draft.revision}"`, isDraft: true, ...saved, ...summarise(draft) }
    : { definition, etag: `"v${savedVersion}"`, isDraft: false, ...saved, basedOn: savedVersion };
}

/** A proxy that compresses a response may weaken its tag, and people leave the quotes out. */
const parseTags = (ifMatch?: string) => ifMatch?.split(',').map((tag) => tag.trim().replace(/^W\/|"/g, ''));

/** Checks an `If-Match` header. Returns the revision that it stands for, or undefined if there is no draft. */
function matchRevision(name: string, ifMatch: string | undefined) {
  const revision = findDraft('project', name)?.revision;
  const saved = findProject(name);
  const current = revision ?? (saved && `v${saved.version}`);
  if (parseTags(ifMatch)?.some((tag) => tag === '*' || tag === current) ?? true) return revision;
  throw draftChangedFault(`Somebody changed "${name}" since you read it. Read its draft again.`);
}

export const projectDraftOperations = {
  get: (_: Transaction, name: string) => viewDraft(name),

  put(tx: Transaction, name: string, { definition, keepReplaced }: DraftChange, ifMatch?: string) {
    if (JSON.stringify(definition).length > maxCharacters)
      throw new Fault('too-large', 'A draft may be up to 1 MB as JSON.', { status: 413 });
    const revision = ifMatch === undefined ? undefined : matchRevision(name, ifMatch);
    keepReplaced ||= parseTags(ifMatch)?.includes('*');
    saveDraft(tx, 'project', name, { definition, revision, keepReplaced });
    return { created: !revision, draft: viewDraft(name) };
  },

  discard(tx: Transaction, name: string, ifMatch?: string) {
    const { isDraft } = viewDraft(name);
    const revision = matchRevision(name, ifMatch);
    if (isDraft) discardDraft(tx, 'project', name, revision);
  },

  /** Makes the draft the project's next version. With no draft, it only checks the saved project again. */
  save(tx: Transaction, name: string, force: boolean, ifMatch?: string) {
    const { isDraft } = viewDraft(name);
    const revision = matchRevision(name, ifMatch);
    if (isDraft) makeDraftLive(tx, 'project', name, { revision, force });
    else projectOperations.put(tx, name, getProject(name).definition);
    return viewDraft(name);
  },

  check: (_: Transaction, definition: Record<string, unknown>) => checkDraft(definition, latestSchema),

  /** Removes the project with its drafts and its job for publishing by hand. It may be a draft that was never saved. */
  removeProject(tx: Transaction, name: string) {
    if (viewDraft(name).savedVersion !== null) {
      // If another job uses the project, the rejection also undoes these removals.
      for (const job of manualPublishJobs(tx, name)) jobOperations.remove(tx, job);
      projectOperations.remove(tx, name);
    }
    removeAllDrafts('project', name);
  },

  list: (_: Transaction, request: PageRequest) =>
    listDrafts('project', request, (draft) => ({ name: draft.name, ...summarise(draft) })),
};
