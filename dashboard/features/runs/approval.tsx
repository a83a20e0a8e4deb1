import { useState } from 'react';
import type { ApprovalView } from '../../../core/api/responses/runs.ts';
import type { LabelledStep } from '../../../core/workflow/view.ts';
import { useWaitingApprovals } from '../../api/approvals.ts';
import { Button } from '../../ui/button.tsx';
import { showDialog } from '../../ui/dialog.tsx';
import { Notice } from '../../ui/feedback.tsx';
import { RunLink } from '../../ui/links.tsx';
import { useHasRole } from '../../ui/roles.tsx';
import { ShowMore } from '../../ui/table.tsx';
import { DecisionDialog } from './decision-dialog.tsx';

const pageSize = 5;
const maxShown = 1000;

function Approval({ approval, isInChild }: { approval: ApprovalView; isInChild: boolean }) {
  const { runId, job, step, message } = approval;
  const mayDecide = useHasRole('operator');
  const ask = (decision: 'approve' | 'reject') => showDialog(<DecisionDialog {...{ approval, decision }} />);
  const buttons = (
    <>
      <Button onClick={() => ask('reject')}>Reject…</Button>
      <Button tone="primary" onClick={() => ask('approve')}>
        Review and approve…
      </Button>
    </>
  );
  return (
    <Notice tone="busy" title={`The step "${step}" needs a decision`} action={mayDecide && buttons}>
      {message && <p className="message">{message}</p>}
      {isInChild && (
        <p>
          It is in the child run of{' '}
          <RunLink id={runId} className="link">
            {job}
          </RunLink>
          .
        </p>
      )}
      {!mayDecide && <p>Anybody with the operator role or a higher one can decide.</p>}
    </Notice>
  );
}

function WaitingApprovals({ runId }: { runId: string }) {
  const [limit, setLimit] = useState(pageSize);
  const { items = [], nextCursor } = useWaitingApprovals({ run: runId, limit }).data ?? {};
  return (
    <>
      {items.map((approval) => (
        <Approval key={`${approval.runId}/${approval.step}`} approval={approval} isInChild={approval.runId !== runId} />
      ))}
      {nextCursor && limit < maxShown && <ShowMore onClick={() => setLimit(Math.min(limit * 4, maxShown))} />}
    </>
  );
}

/** Asks for each decision that a run waits for, including those in its child runs. */
export const Approvals = ({ runId, steps }: { runId: string; steps: LabelledStep[] }) =>
  steps.some(({ view: { state, reason } }) => state === 'waiting' && (reason === 'approval' || reason === 'child')) && (
    <WaitingApprovals key={runId} runId={runId} />
  );
