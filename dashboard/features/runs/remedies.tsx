import { useQuery } from '@tanstack/react-query';
import { Fragment } from 'react';
import type { RetryOutlook, RunView } from '../../../core/api/responses/runs.ts';
import type { LabelledStep } from '../../../core/workflow/view.ts';
import { api } from '../../api/client.ts';
import { downloadRows } from '../../api/downloads.ts';
import { neverStale } from '../../api/queries.ts';
import { fetchRejects } from '../../api/rejects.ts';
import { RejectsCard } from '../../ui/data/reject-table.tsx';
import { Card } from '../../ui/page.tsx';
import { RemedyButtons } from '../../ui/remedy-buttons.tsx';
import { RequireRole } from '../../ui/roles.tsx';
import { useAction } from '../../ui/use-action.ts';
import { useOpenRun, useRetryOutlook } from './retry.tsx';

const maxRows = 10;
const maxSteps = 5;

function RejectedRows({ runId, step }: { runId: string; step: string }) {
  const rejects = useQuery({
    ...neverStale,
    queryKey: ['runs', runId, 'rejects', step],
    queryFn: () => fetchRejects('GET /runs/{id}/rejects', { id: runId, query: { step, limit: maxRows } }),
  });
  const save = () => downloadRows('GET /runs/{id}/rejects', { id: runId, query: { step } }, 'rejected-rows');
  return <RejectsCard title={`Rows that stopped the step "${step}"`} query={rejects} onDownload={save} />;
}

function RemedyChoices({ runId, step: { label, view } }: { runId: string; step: LabelledStep }) {
  const openRun = useOpenRun();
  const applyRemedy = useAction(async (index: number) =>
    openRun(await api.call('POST /runs/{id}/remedy', { id: runId, body: { step: label, remedy: index + 1 } })),
  );
  const remedies = view.remedies!.map((remedy) => {
    const scope = remedy.once ? 'this once' : 'from now on';
    return { ...remedy, label: `${remedy.label}, ${scope}` };
  });
  return (
    <Card title="How to go on" padded>
      <p className="muted">Correct the data and press Retry, or choose one of these. Each retries the run.</p>
      <RemedyButtons
        remedies={remedies}
        disabled={applyRemedy.isPending}
        onChoose={(_, index) => applyRemedy.mutate(index)}
      />
    </Card>
  );
}

/** A remedy for a project names one of its steps by position, so it no longer applies once the project has changed. */
const offersRemedies = ({ view: { remedies = [] } }: LabelledStep, { possible, changedProjects }: RetryOutlook) =>
  possible &&
  remedies.length > 0 &&
  (changedProjects.length === 0 || remedies.every(({ projectStep }) => projectStep === undefined));

/** For each failed step, shows the rejected rows and the remedies: setting changes that would let a retry succeed. */
export function Remedies({ run, steps }: { run: RunView; steps: LabelledStep[] }) {
  const stopped = steps.filter(({ view }) => view.state === 'error' && (view.hasRejects || view.remedies?.length));
  const outlook = useRetryOutlook(run);
  return stopped.slice(0, maxSteps).map((step) => (
    <Fragment key={step.label}>
      {step.view.hasRejects && <RejectedRows runId={run.id} step={step.label} />}
      {outlook && offersRemedies(step, outlook) && (
        <RequireRole minRole="editor">
          <RemedyChoices runId={run.id} step={step} />
        </RequireRole>
      )}
    </Fragment>
  ));
}
