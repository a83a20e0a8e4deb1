import { desc } from 'drizzle-orm';
import type { Alert } from '../../../core/model/notification.ts';
import type { PageRequest } from '../../../core/page.ts';
import { viewRun } from '../../../core/runs/view-run.ts';
import { stepsAwaitingApproval } from '../../../core/workflow/view.ts';
import { findRetry } from '../runs/retry-chain.ts';
import { pager } from '../store/database.ts';
import { findRun } from '../store/runs.ts';
import type { Transaction } from '../store/transaction.ts';
import { alerts } from '../tables/runs.ts';

function isStillWaiting({ runId, steps }: Alert) {
  const run = findRun(runId!);
  return run !== undefined && stepsAwaitingApproval(viewRun(run).steps).some(({ label }) => steps!.includes(label));
}

/** An alert is listed with what has become of it since it was raised. */
const viewAlert = (alert: Alert) => ({
  ...alert,
  at: new Date(alert.at).toISOString(),
  retriedBy: alert.kind === 'errors' ? findRetry(alert.runId!) : undefined,
  waiting: alert.kind === 'approval' ? isStillWaiting(alert) : undefined,
});

export const alertOperations = {
  list: (_: Transaction, request: PageRequest) => pager(alerts, 'id', desc)(request, ({ record }) => viewAlert(record)),
};
