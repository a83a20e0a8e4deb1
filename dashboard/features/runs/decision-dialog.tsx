import { useState } from 'react';
import type { ApprovalView } from '../../../core/api/responses/runs.ts';
import type { ApiResponse } from '../../../core/api/responses.ts';
import { api } from '../../api/client.ts';
import { neverStale, useGet } from '../../api/queries.ts';
import { ComparisonView, MatchRowsField } from '../../ui/data/comparison.tsx';
import { Loaded, Notice } from '../../ui/feedback.tsx';
import { Fields, TextField } from '../../ui/forms/fields.tsx';
import { FormDialog } from '../../ui/forms/form-dialog.tsx';

function describeComparison({ dataset, from, to }: ApiResponse<'Comparison'>) {
  if (from === to) return `Nothing new has been loaded: version ${to} of ${dataset} is the one that was approved last.`;
  return from === null
    ? `Version ${to} of ${dataset}. None has been approved here before, so all its rows count as added.`
    : `Version ${to} of ${dataset}, compared with version ${from}, which was approved last.`;
}

const useChanges = ({ runId, step }: ApprovalView, identifiers?: string) =>
  useGet('GET /runs/{id}/diff', { id: runId, query: { step, identifiers }, ...neverStale });

function Changes({ approval }: { approval: ApprovalView }) {
  const [identifier, setIdentifier] = useState<string>();
  // The comparison of whole rows stays loaded, so that the choice of column stays on screen if another one fails.
  const whole = useChanges(approval).data;
  const chosen = useChanges(approval, identifier);
  return (
    <>
      {whole && <p className="muted">{describeComparison(whole)}</p>}
      {whole && whole.from !== null && whole.from !== whole.to && (
        <Fields>
          <MatchRowsField columns={whole.columns.map(({ name }) => name)} value={identifier} onChange={setIdentifier} />
        </Fields>
      )}
      <Loaded query={chosen}>{(comparison) => <ComparisonView {...{ comparison, identifier }} />}</Loaded>
    </>
  );
}

export function DecisionDialog({ approval, decision }: { approval: ApprovalView; decision: 'approve' | 'reject' }) {
  const { runId, kind, step, message, dataset, version } = approval;
  const verb = decision === 'approve' ? 'Approve' : 'Reject';
  const consequence = decision === 'approve' ? 'The run goes on.' : 'The step fails.';
  return (
    <FormDialog
      title={`${verb} the step "${step}"`}
      description={kind === 'test' ? `${consequence} This is a test, so no live data is approved.` : consequence}
      size={version ? 'large' : undefined}
      submitLabel={verb}
      danger={decision === 'reject'}
      onSubmit={(values) => api.call(`POST /runs/{id}/${decision}`, { id: runId, body: { ...values, step } })}
    >
      {message && (
        <Notice tone="busy">
          <p className="message">{message}</p>
        </Notice>
      )}
      {version !== undefined && <Changes approval={approval} />}
      {dataset !== undefined && version === undefined && (
        <p className="muted">Nothing has been loaded into {dataset}, so there are no rows to review.</p>
      )}
      <Fields>
        <TextField at="comment" label="Comment" placeholder="Optional. It goes into the log." full />
      </Fields>
    </FormDialog>
  );
}
