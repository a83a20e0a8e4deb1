import { Link } from '@tanstack/react-router';
import { CalendarClock, Plus, Workflow } from 'lucide-react';
import { useState } from 'react';
import { useFullList } from '../../api/queries.ts';
import type { JobSummary } from '../../api/response-types.ts';
import { DraftList, showNewWorkflowDialog } from '../../features/jobs/draft-list.tsx';
import { DueTimeline } from '../../features/jobs/due-timeline.tsx';
import { BulkBar, JobMenu } from '../../features/jobs/job-actions.tsx';
import { NextRun } from '../../features/jobs/job-status.tsx';
import { AddToQueue } from '../../features/jobs/launch.tsx';
import { triggerSummary } from '../../features/jobs/trigger-summary.ts';
import { Meters } from '../../features/usage/meters.tsx';
import { Button } from '../../ui/button.tsx';
import { LostDraftList } from '../../ui/editor/lost-drafts.tsx';
import { Empty, Loaded, NoMatch } from '../../ui/feedback.tsx';
import { ClearFilters, Filter, spanOptions, TextFilter, timeFromNow, useUrlParams } from '../../ui/filters.tsx';
import { JobLink, ServerMessage } from '../../ui/links.tsx';
import { Card, Page, useTabs } from '../../ui/page.tsx';
import { RequireRole, useHasRole, useMe } from '../../ui/roles.tsx';
import { StateIcon, stateTone } from '../../ui/state.tsx';
import { Table } from '../../ui/table.tsx';
import { includesText, jobTypeLabels, runStateLabels } from '../../ui/text/labels.ts';
import { pluralize } from '../../ui/text/numbers.ts';
import { NoValue, Time } from '../../ui/time.tsx';

const filterNames = ['q', 'active', 'type', 'owner', 'state', 'finished', 'next'];
const recentRunSlots = [11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0];

function RecentRuns({ runs }: { runs: JobSummary['recentRuns'] }) {
  return (
    <div className="recent-runs">
      {recentRunSlots.map((age) => {
        const run = runs[age];
        if (!run) return <i key={age} />;
        const label = runStateLabels[run.state];
        return (
          <Link
            key={age}
            to="/runs/$id"
            params={{ id: run.id }}
            data-tone={stateTone(run.state)}
            title={label}
            aria-label={label}
            tabIndex={-1}
          />
        );
      })}
    </div>
  );
}

function JobTable({ jobs }: { jobs: JobSummary[] }) {
  const [picked, setPicked] = useState(new Set<string>());
  const canOperate = useHasRole('operator');
  const chosen = jobs.filter(({ name }) => picked.has(name));
  const renderCheckbox = (label: string, names: string[]) => {
    const checked = names.every((name) => picked.has(name));
    const toggle = () =>
      setPicked(new Set(checked ? [...picked].filter((name) => !names.includes(name)) : [...picked, ...names]));
    return <input type="checkbox" aria-label={label} checked={checked} onChange={toggle} />;
  };
  return (
    <>
      <Card>
        <Table
          label="Jobs"
          rows={jobs}
          getKey={({ name }) => name}
          columns={[
            canOperate && {
              head: 'Select',
              className: 'select-cell hide-sm',
              headContent: renderCheckbox(
                'Select all',
                jobs.map(({ name }) => name),
              ),
              cell: ({ name }) => renderCheckbox(`Select ${name}`, [name]),
            },
            {
              head: 'Job',
              className: 'grow',
              cell: ({ name, lastState, active, willNotFire, ...job }) => (
                <>
                  <div className="line">
                    {lastState && (
                      <span className="show-sm">
                        <StateIcon state={lastState} />
                      </span>
                    )}
                    <JobLink name={name} className="row-link clip" />
                  </div>
                  <div className="subtitle">{triggerSummary(job) || 'No triggers'}</div>
                  {active && willNotFire && (
                    <div className="subtitle hide-sm">
                      <ServerMessage text={willNotFire.message} />
                    </div>
                  )}
                </>
              ),
            },
            { head: 'Type', className: 'hide-md muted', cell: ({ type }) => jobTypeLabels[type] },
            { head: 'Next run', cell: (job) => <NextRun job={job} /> },
            {
              head: 'Last finished',
              className: 'hide-sm',
              cell: ({ lastState, lastFinishedAt }) =>
                lastState ? (
                  <span className="line">
                    <StateIcon state={lastState} />
                    <Time at={lastFinishedAt} />
                  </span>
                ) : (
                  <NoValue />
                ),
            },
            { head: 'Recent runs', className: 'hide-sm', cell: ({ recentRuns }) => <RecentRuns runs={recentRuns} /> },
          ]}
          actions={(job) => (
            <div className="line">
              <AddToQueue job={job.name} compact />
              <JobMenu job={job} />
            </div>
          )}
        />
      </Card>
      {chosen.length > 0 && <BulkBar jobs={chosen} clear={() => setPicked(new Set())} />}
    </>
  );
}

const newJob = (
  <RequireRole minRole="editor">
    <Button icon={Workflow} onClick={showNewWorkflowDialog}>
      New workflow
    </Button>
    <Link to="/new-job" className="button primary">
      <Plus /> New job
    </Link>
  </RequireRole>
);

export default function SchedulesPage() {
  const [tab, tabs] = useTabs({ jobs: 'Jobs', timeline: 'Timeline' });
  const [params] = useUrlParams();
  const { q, active, type, owner, state, finished, next } = params;
  const everyJob = useFullList('GET /jobs').data ?? [];
  const me = useMe().data?.name;
  const owners = [...new Set([...(me ? [me] : []), ...everyJob.flatMap((job) => job.owner ?? []).sort()])];
  const jobs = useFullList('GET /jobs', {
    query: {
      active,
      type,
      owner,
      lastState: state,
      lastFinishedAfter: timeFromNow(finished, -1),
      nextRunBefore: timeFromNow(next, 1),
    },
  });
  const matching = jobs.data?.filter(({ name, description }) => includesText(`${name} ${description ?? ''}`, q)) ?? [];
  const isFiltered = filterNames.some((name) => params[name]);
  return (
    <Page title="Schedules" actions={newJob} tabs={tabs}>
      <Meters />
      <div className="row">
        <TextFilter label="Filter jobs" />
        <Filter name="active" label="Status" options={{ true: 'Active', false: 'Deactivated' }} />
        <Filter name="type" label="Type" options={jobTypeLabels} multiple />
        {owners.length > 0 && (
          <Filter
            name="owner"
            label="Owner"
            options={Object.fromEntries(owners.map((name) => [name, name === me ? 'Mine' : name]))}
          />
        )}
        <Filter name="state" label="Last state" options={runStateLabels} multiple />
        <Filter name="finished" label="Last finished" options={spanOptions('Last')} />
        <Filter name="next" label="Next run" options={spanOptions('Next')} />
        <ClearFilters names={filterNames} />
        <span className="grow muted end hide-sm">{jobs.data && pluralize(matching.length, 'job')}</span>
      </div>
      <LostDraftList kind="job" />
      {tab === 'jobs' && <DraftList search={q} />}
      <Loaded query={jobs}>
        {() => {
          if (matching.length > 0)
            return tab === 'jobs' ? <JobTable jobs={matching} /> : <DueTimeline jobs={matching} />;
          return isFiltered ? (
            <NoMatch what="jobs" />
          ) : (
            <Empty icon={CalendarClock} title="No jobs yet">
              A job loads a dataset, publishes a project or runs a workflow. Press New job, or Automate on any dataset
              or project.
            </Empty>
          );
        }}
      </Loaded>
    </Page>
  );
}
