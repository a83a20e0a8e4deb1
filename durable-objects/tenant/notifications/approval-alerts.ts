import { and, eq, inArray, sql } from 'drizzle-orm';
import { isAtLeast } from '../../../core/access/rights.ts';
import { roles } from '../../../core/model/access.ts';
import { type Recipient, recipientsFor } from '../../../core/model/notification.ts';
import type { Run } from '../../../core/runs/run.ts';
import { viewRun } from '../../../core/runs/view-run.ts';
import { stepsAwaitingApproval } from '../../../core/workflow/view.ts';
import { findPrincipalRights } from '../access/principals.ts';
import { db } from '../store/database.ts';
import { findJob, liveDefinition } from '../store/jobs.ts';
import { maskRunSecrets } from '../store/run-secrets.ts';
import { runWithAncestors } from '../store/runs.ts';
import type { Transaction } from '../store/transaction.ts';
import { definitions } from '../tables/definitions.ts';
import { storeAlert } from './alerts.ts';

const maxDefaultRecipients = 100;
const maxStepsDescribed = 10;

function mayApprove(email: string | undefined) {
  const rights = email?.includes('@') ? findPrincipalRights(email.toLowerCase()) : undefined;
  return rights !== undefined && isAtLeast(rights.role, 'operator');
}

const approverRoles = roles.filter((role) => isAtLeast(role, 'operator'));
const membersWhoMayApprove = db
  .select({ email: definitions.name })
  .from(definitions)
  .where(and(eq(definitions.noun, 'member'), inArray(sql`${definitions.definition} ->> 'role'`, approverRoles)))
  .limit(maxDefaultRecipients)
  .prepare();

/** A run waits until somebody decides, so a request is never left without a recipient who can. */
function approvalRecipients(tx: Transaction, run: Run): Recipient[] {
  const jobs = runWithAncestors(run)
    .flatMap(({ job }) => findJob(tx, job) ?? [])
    .map(liveDefinition);
  const choosing = jobs.find(({ notifications }) => notifications?.some(({ on }) => on === 'approval'));
  const listed = recipientsFor('approval', (choosing ?? jobs[0])?.notifications ?? []);
  if (listed.some(({ email }) => mayApprove(email) || (choosing && email === undefined))) return listed;
  const owner = jobs.map((job) => job.owner).find(mayApprove);
  return [...listed, ...(owner ? [{ email: owner }] : membersWhoMayApprove.all())];
}

/** Raises one alert for all the steps that began to wait together, such as the iterations of a loop. */
export function raiseApprovalAlert(tx: Transaction, run: Run, labels: Set<string>) {
  const waiting = stepsAwaitingApproval(viewRun(run).steps).filter(({ label }) => labels.has(label));
  if (waiting.length === 0) return;
  const lines = waiting.slice(0, maxStepsDescribed).map(({ label, view }) => `${label}: ${view.message}`);
  if (waiting.length > lines.length) lines.push(`And ${waiting.length - lines.length} more.`);
  const message = maskRunSecrets(run, lines.join('\n'));
  const steps = waiting.map(({ label }) => label);
  const alert = { kind: 'approval', job: run.job, runId: run.id, steps, message } as const;
  storeAlert(tx, alert);
  tx.emit({ type: 'alert-raised', ...alert, recipients: approvalRecipients(tx, run) });
}
