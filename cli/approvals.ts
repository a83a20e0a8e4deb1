import type { RunView } from '../core/api/responses/runs.ts';
import { flattenSteps } from '../core/workflow/view.ts';
import { type Client, catchNotFound } from './client.ts';
import { canPrompt, prompt } from './prompt.ts';
import { printNote } from './terminal.ts';

interface Approval {
  run: string;
  step: string;
}

/** Lists the approval steps that a run or its child runs are waiting for. */
async function pendingApprovals(client: Client, run: RunView): Promise<Approval[]> {
  const open: Approval[] = [];
  for (const { label: step, view } of flattenSteps(run.steps)) {
    const { state, reason, result } = view;
    if (state !== 'waiting') continue;
    if (reason === 'approval') open.push({ run: run.id, step });
    // A key that is limited to one job cannot see that job's child runs.
    const child =
      reason === 'child' && (await catchNotFound(client.call('GET /runs/{id}', { id: String(result?.runId) })));
    if (child) open.push(...(await pendingApprovals(client, child)));
  }
  return open;
}

export const sendDecision = (
  client: Client,
  { run, step }: Approval,
  decision: 'approve' | 'reject',
  comment?: string,
) => client.call(`POST /runs/{id}/${decision}`, { id: run, body: { step, comment } });

async function handleApproval(client: Client, root: RunView, approval: Approval, approveAll: boolean) {
  const { run, step } = approval;
  if (approveAll) return sendDecision(client, approval, 'approve', 'With millrace run --approve');
  if (!client.isThrowAway) return printNote(`Decide in the portal, or with: millrace approve ${run} "${step}"`);
  if (!canPrompt()) {
    printNote(`Nobody can approve "${step}" on a throw-away server. Run this on a terminal, or add --approve.`);
    return client.call('POST /runs/{id}/cancel', { id: root.id });
  }
  const reply = await prompt(`Approve "${step}"? [y/N] `);
  return sendDecision(client, approval, /^y(es)?$/i.test(reply?.trim() ?? '') ? 'approve' : 'reject');
}

/** Returns a callback for `followRunLog` that handles each of a run's approval steps once. */
export function createApprovalHandler(client: Client, approvesAll = false) {
  const seen = new Set<string>();
  return async (run: RunView) => {
    const open = await pendingApprovals(client, run);
    const next = open.find(({ run, step }) => !seen.has(`${run}/${step}`));
    if (!next) return;
    seen.add(`${next.run}/${next.step}`);
    await handleApproval(client, run, next, approvesAll);
  };
}
