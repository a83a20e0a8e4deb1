import type { Deployment, DraftChange } from '../../../core/model/draft.ts';
import type { PageRequest } from '../../../core/page.ts';
import { allIssues } from '../../../core/runs/deploy.ts';
import { formatInstant } from '../../../core/workflow/view.ts';
import { authorsOf, findDraft, getDraft } from '../store/drafts.ts';
import { findJob, liveDefinition } from '../store/jobs.ts';
import type { Transaction } from '../store/transaction.ts';
import { checkDeployment, liveVersionOf, type Trigger } from './deployments.ts';
import { type DraftSummary, discardDraft, listDrafts, makeDraftLive, saveDraft } from './drafts.ts';

const summarise = (tx: Transaction, { name, revision, basedOn, savedAt, savedBy, coauthors }: DraftSummary) => ({
  job: name,
  revision,
  basedOn: basedOn || null,
  liveVersion: liveVersionOf(tx, name) || null,
  savedAt: formatInstant(savedAt),
  savedBy,
  authors: authorsOf({ savedBy, coauthors }),
});

/** A draft has a job's shape, but may name things that do not exist and hold faulty expressions. */
function viewDraft(tx: Transaction, name: string) {
  const { definition, ...draft } = getDraft('job', name);
  const { findings, warnings } = checkDeployment(tx, name, definition);
  return { ...summarise(tx, draft), definition, flaws: allIssues(findings), warnings };
}

export const jobDraftOperations = {
  get: viewDraft,
  /** Reads the draft and the live job in one transaction, so that a deploy cannot come between the two. */
  draftOrLive(tx: Transaction, name: string) {
    if (findDraft('job', name)) return { draft: viewDraft(tx, name) };
    const job = findJob(tx, name);
    return job ? { live: { definition: liveDefinition(job), version: job.progress.version } } : {};
  },
  put(tx: Transaction, name: string, change: DraftChange) {
    saveDraft(tx, 'job', name, change);
    return viewDraft(tx, name);
  },
  remove: (tx: Transaction, name: string, revision?: string) => discardDraft(tx, 'job', name, revision),
  list: (tx: Transaction, request: PageRequest) => listDrafts('job', request, (draft) => summarise(tx, draft)),
  deploy: (tx: Transaction, name: string, deployment: Deployment, trigger: Trigger) =>
    makeDraftLive(tx, 'job', name, { ...deployment, trigger })!,
};
