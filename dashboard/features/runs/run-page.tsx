import { Link, useNavigate, useParams } from '@tanstack/react-router';
import { lazy, Suspense } from 'react';
import type { RunView } from '../../../core/api/responses/runs.ts';
import { flattenSteps } from '../../../core/workflow/view.ts';
import { useGet } from '../../api/queries.ts';
import type { Snapshot } from '../../api/response-types.ts';
import { CopyButton } from '../../ui/button.tsx';
import { Loaded, Skeleton } from '../../ui/feedback.tsx';
import { useUrlParams } from '../../ui/filters.tsx';
import { RunLink } from '../../ui/links.tsx';
import { Card, Facts, Page, useTabs } from '../../ui/page.tsx';
import { Badge, StateBadge } from '../../ui/state.tsx';
import { runKindLabels, shortId, triggerLabels } from '../../ui/text/labels.ts';
import { formatRange } from '../../ui/text/time.ts';
import { Elapsed, Time } from '../../ui/time.tsx';
import { Approvals } from './approval.tsx';
import { OutcomeNotice } from './outcome-notice.tsx';
import { Remedies } from './remedies.tsx';
import { RetryNotices } from './retry.tsx';
import { RunActions } from './run-actions.tsx';
import { RunGraphs } from './run-graphs.tsx';
import { RunJobLink } from './run-job.tsx';
import { RunLog } from './run-log.tsx';
import { stepsInRunOrder } from './step-order.ts';
import { Outputs, StepPanel, Variables } from './step-panel.tsx';
import { StepTimeline } from './step-timeline.tsx';
import { CutBadge, TestNotices, testAgain } from './test-notices.tsx';
import { TestPreviews } from './test-previews.tsx';

const SnapshotTab = lazy(() => import('./snapshot-tab.tsx'));

function Results({ run, snapshot }: { run: RunView; snapshot: Snapshot | undefined }) {
  const [params, setParams] = useUrlParams();
  const navigate = useNavigate();
  // A deploy's steps are its checks, which the job does not define.
  const steps =
    run.kind === 'deploy' ? flattenSteps(run.steps) : stepsInRunOrder(run.steps, snapshot?.definition.steps);
  const selected =
    steps.find(({ label }) => label === params.step) ??
    steps.findLast(({ view }) => view.state === 'error') ??
    steps.findLast(({ view }) => view.state === 'running' || view.state === 'waiting') ??
    steps.findLast(({ depth }) => depth === 0);
  const selection = { selected: selected?.label, onSelect: (step: string) => setParams({ step }) };
  return (
    <>
      <OutcomeNotice run={run} definitions={snapshot?.definition.steps} />
      <TestNotices
        run={run}
        onTestAgain={async (options) =>
          navigate({ to: '/runs/$id', params: { id: (await testAgain(run, options)).id } })
        }
      />
      <RetryNotices run={run} />
      <Remedies run={run} steps={steps} />
      <Approvals runId={run.id} steps={steps} />
      <Facts
        inline
        facts={[
          ['Started by', triggerLabels[run.trigger]],
          ['Scheduled for', run.scheduledFor && <Time at={run.scheduledFor} exact />],
          [run.startedAt ? 'Started' : 'Queued', <Time key="at" at={run.startedAt ?? run.queuedAt} exact />],
          ['Duration', run.startedAt && <Elapsed span={run} />],
          ['Date range', run.dateRange && formatRange(run.dateRange)],
          ['Counts towards run limits', run.startedAt && (run.counted ? 'Yes' : 'No')],
          ['Retry of', run.retryOf && <RunLink id={run.retryOf} />],
          ['Parent run', run.parentRun && <RunLink id={run.parentRun} />],
          [
            'Files',
            run.files
              ?.slice(0, 3)
              .join(', ')
              .concat(run.files.length > 3 ? `, and ${run.files.length - 3} more` : ''),
          ],
        ]}
      />
      {snapshot && run.kind !== 'deploy' && (
        <RunGraphs definitions={snapshot.definition.steps} views={run.steps} prefix="" {...selection} />
      )}
      {run.kind === 'test' && run.finishedAt && <TestPreviews runId={run.id} />}
      <div className={selected ? 'with-aside' : undefined}>
        <div className="stack">
          {selected && (
            <Card title="Timeline">
              <StepTimeline run={run} steps={steps} {...selection} />
            </Card>
          )}
          <RunLog run={run} />
        </div>
        {selected && (
          <div className="stack">
            <StepPanel step={selected} />
            {run.kind === 'production' && <Outputs runId={run.id} steps={steps} />}
            <Variables run={run} />
          </div>
        )}
      </div>
    </>
  );
}

export default function RunPage() {
  const { id } = useParams({ from: '/runs/$id' });
  const query = useGet('GET /runs/{id}', { id });
  const snapshot = useGet('GET /runs/{id}/snapshot', { id });
  const [tab, tabs] = useTabs({ results: 'Results', snapshot: 'Snapshot' });
  const run = query.data;
  const badges = run && (
    <>
      <StateBadge state={run.state} reason={run.reason} />
      {run.kind !== 'production' && <Badge>{runKindLabels[run.kind]}</Badge>}
      <CutBadge run={run} />
      <span className="hide-sm">
        <CopyButton text={id} label="Copy the run's id" />
      </span>
    </>
  );
  return (
    <Page
      title={`Run ${shortId(id)}`}
      parent={run ? <RunJobLink run={run} /> : <Link to="/runs">Runs</Link>}
      badges={badges}
      actions={run && <RunActions run={run} />}
      tabs={tabs}
    >
      {tab === 'results' ? (
        <Loaded query={query}>{(found) => <Results run={found} snapshot={snapshot.data} />}</Loaded>
      ) : (
        <Suspense fallback={<Skeleton />}>
          <Loaded query={snapshot}>{(found) => run && <SnapshotTab run={run} snapshot={found} />}</Loaded>
        </Suspense>
      )}
    </Page>
  );
}
