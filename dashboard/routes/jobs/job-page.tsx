import { Link, useParams } from '@tanstack/react-router';
import { Workflow } from 'lucide-react';
import { lazy, Suspense } from 'react';
import { isNotFound } from '../../api/errors.ts';
import { useGet } from '../../api/queries.ts';
import type { JobStatus } from '../../api/response-types.ts';
import { Backfills } from '../../features/jobs/backfills.tsx';
import { useDrafts } from '../../features/jobs/drafts.ts';
import { JobMenu } from '../../features/jobs/job-actions.tsx';
import { IdleReasons, useJobStatus } from '../../features/jobs/job-status.tsx';
import { AddToQueue } from '../../features/jobs/launch.tsx';
import { RunCharts } from '../../features/jobs/run-charts.tsx';
import { Runners } from '../../features/jobs/runners.tsx';
import { StalePins } from '../../features/jobs/stale-pins.tsx';
import { triggerSummary } from '../../features/jobs/trigger-summary.ts';
import { TriggersTab } from '../../features/jobs/triggers-tab.tsx';
import { RunList } from '../../features/runs/run-list.tsx';
import { EffectivePreferences } from '../../ui/effective-preferences.tsx';
import { Loaded, Notice, Skeleton } from '../../ui/feedback.tsx';
import { CanvasLink } from '../../ui/links.tsx';
import { Facts, Page, useTabs } from '../../ui/page.tsx';
import { Badge } from '../../ui/state.tsx';
import { jobTypeLabels } from '../../ui/text/labels.ts';

const VersionsTab = lazy(() => import('../../features/jobs/versions-tab.tsx'));
const SettingsTab = lazy(() => import('./settings-tab.tsx'));

function History({ name }: { name: string }) {
  const latest = useGet('GET /runs', { query: { job: name, kind: 'production', limit: 200 } }).data;
  return (
    <>
      {latest?.items.some(({ finishedAt }) => finishedAt) && (
        <RunCharts runs={latest.items} isAll={!latest.nextCursor} />
      )}
      <RunList job={name} />
    </>
  );
}

function RunsTab({ job }: { job: JobStatus }) {
  return (
    <>
      {job.description && <p>{job.description}</p>}
      <Facts
        inline
        facts={[
          ['Type', jobTypeLabels[job.type]],
          ['Version', job.version],
          ['Owner', job.owner],
          ['Trigger', triggerSummary(job) || undefined],
          [job.liveRun ? 'Now' : 'Why it is not running', <IdleReasons key="why" job={job} />],
        ]}
      />
      <Runners job={job.name} />
      <Backfills job={job.name} />
      <History name={job.name} />
    </>
  );
}

export default function JobPage() {
  const { name } = useParams({ from: '/jobs/$name' });
  const status = useJobStatus(name);
  const [tab, tabs] = useTabs({
    runs: 'Runs',
    triggers: 'Triggers',
    settings: 'Settings',
    preferences: 'Preferences',
    versions: 'Versions',
  });
  const parent = <Link to="/schedules">Schedules</Link>;
  const job = status.data;
  const hasDraft = useDrafts().some((draft) => draft.job === name);
  const canvas = (
    <CanvasLink name={name} className="button">
      <Workflow /> Canvas
    </CanvasLink>
  );
  if (isNotFound(status.error)) {
    return (
      <Page title={name} parent={parent}>
        {hasDraft ? (
          <Notice tone="busy" title="This job is only a draft" action={canvas}>
            It does not run until it is deployed.
          </Notice>
        ) : (
          <Notice title="There is no job of this name">If it was deleted, its runs are kept below.</Notice>
        )}
        <History name={name} />
      </Page>
    );
  }
  const actions = job && (
    <>
      {canvas}
      <AddToQueue job={name} />
      <JobMenu job={job} />
    </>
  );
  return (
    <Page
      title={name}
      parent={parent}
      badges={
        <>
          {job?.active === false && <Badge tone="warn">Deactivated</Badge>}
          {job?.active && job.willNotFire && <Badge tone="warn">Will not fire</Badge>}
          {hasDraft && <Badge tone="busy">Has a draft</Badge>}
        </>
      }
      actions={actions}
      tabs={tabs}
    >
      {job && <StalePins job={name} />}
      <Loaded query={status}>
        {(found) => (
          <Suspense fallback={<Skeleton />}>
            {tab === 'runs' && <RunsTab job={found} />}
            {tab === 'triggers' && <TriggersTab job={found} />}
            {tab === 'preferences' && <EffectivePreferences route="GET /jobs/{name}/preferences" name={name} />}
            {tab === 'versions' && <VersionsTab job={name} />}
            {tab === 'settings' && <SettingsTab job={found} />}
          </Suspense>
        )}
      </Loaded>
    </Page>
  );
}
