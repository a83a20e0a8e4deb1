import type { ApprovalView } from '../../../core/api/responses/runs.ts';
import type { ApprovalFilter } from '../../../core/model/filters.ts';
import { toPage } from '../../../core/page.ts';
import type { Run } from '../../../core/runs/run.ts';
import { viewRun } from '../../../core/runs/view-run.ts';
import { approvalQuestion, stepsAwaitingApproval } from '../../../core/workflow/view.ts';
import { getRun, runIdsMentioningApproval, runWithAncestors } from '../store/runs.ts';
import type { Transaction } from '../store/transaction.ts';

const cursorOf = ({ runId, step }: ApprovalView) => `${runId}/${step}`;

const stepOrder = new Intl.Collator('en', { numeric: true });
/** Puts `each[2]` before `each[10]`. Labels that differ only in leading zeros still get an order. */
const compareSteps = (one: string, other: string) => stepOrder.compare(one, other) || +(one > other) - +(one < other);

const approvalsOf = (run: Run): ApprovalView[] =>
  stepsAwaitingApproval(viewRun(run).steps)
    .map(({ label, view }) => ({
      runId: run.id,
      job: run.job,
      kind: run.kind,
      step: label,
      message: approvalQuestion(view),
      since: view.startedAt!,
      dataset: view.result?.dataset as string | undefined,
      version: view.result?.version as number | undefined,
    }))
    .sort((one, other) => compareSteps(one.step, other.step));

/** The runs' own states are the only record of what waits, so the list cannot disagree with a run's page. */
function listApprovals(_: Transaction, filter: ApprovalFilter) {
  const [, afterRun = '', afterStep = ''] = /^([^/]*)\/(.*)/s.exec(filter.cursor ?? '') ?? [];
  const found: ApprovalView[] = [];
  for (const id of runIdsMentioningApproval()) {
    if (found.length > filter.limit) break;
    if (id < afterRun) continue;
    const family = runWithAncestors(getRun(id));
    if (filter.job !== undefined && !family.some(({ job }) => job === filter.job)) continue;
    if (filter.run !== undefined && !family.some((run) => run.id === filter.run)) continue;
    found.push(...approvalsOf(family[0]!).filter(({ step }) => id > afterRun || compareSteps(step, afterStep) > 0));
  }
  return toPage(found, filter, cursorOf, (approval) => approval);
}

export const approvalOperations = { list: listApprovals };
