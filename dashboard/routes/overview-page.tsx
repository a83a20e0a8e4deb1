import { Link } from '@tanstack/react-router';
import { CalendarClock, History, Plus, Rocket, Upload } from 'lucide-react';
import type { DatasetView } from '../../core/model/dataset.ts';
import { useFullList, useGet } from '../api/queries.ts';
import type { JobSummary } from '../api/response-types.ts';
import { isAnswerSet } from '../features/library/origin.ts';
import { NeedsAttention } from '../features/runs/needs-attention.tsx';
import { Meters } from '../features/usage/meters.tsx';
import { SampleTable } from '../ui/data/sample-table.tsx';
import { Empty, Loaded } from '../ui/feedback.tsx';
import { DatasetLink, JobLink, RunLink } from '../ui/links.tsx';
import { Card, Page } from '../ui/page.tsx';
import { RequireRole } from '../ui/roles.tsx';
import { Badge, StateIcon } from '../ui/state.tsx';
import { runJobLabel, triggerLabels } from '../ui/text/labels.ts';
import { pluralize } from '../ui/text/numbers.ts';
import { Elapsed, ListTime, Time } from '../ui/time.tsx';

const maxItems = 6;

function LatestRuns() {
  const runs = useGet('GET /runs', { query: { kind: 'production', limit: maxItems } });
  return (
    <Card title="Latest runs" aside={<Link to="/runs">All runs</Link>}>
      <Loaded query={runs}>
        {({ items }) =>
          items.length === 0 ? (
            <Empty icon={History} title="No runs yet">
              Add a job to the queue, or wait for its schedule.
            </Empty>
          ) : (
            <ul className="items">
              {items.map((run) => (
                <li key={run.id}>
                  <StateIcon state={run.state} reason={run.reason} />
                  <RunLink id={run.id} className="row-link grow clip">
                    {runJobLabel(run.job)}
                  </RunLink>
                  <span className="muted hide-sm">{triggerLabels[run.trigger]}</span>
                  <span className="muted when">
                    <Elapsed span={run} />
                  </span>
                  <ListTime at={run.startedAt ?? run.queuedAt} />
                </li>
              ))}
            </ul>
          )
        }
      </Loaded>
    </Card>
  );
}

function UpNext({ jobs }: { jobs: JobSummary[] }) {
  const due = jobs
    .filter(({ willNotFire, nextRunAt }) => !willNotFire && nextRunAt)
    .sort((a, b) => a.nextRunAt!.localeCompare(b.nextRunAt!));
  return (
    <Card
      title="Up next"
      aside={
        <Link to="/schedules" search={{ tab: 'timeline' }}>
          Timeline
        </Link>
      }
    >
      {due.length === 0 ? (
        <Empty icon={CalendarClock} title="Nothing is scheduled">
          Give a job a schedule in its settings.
        </Empty>
      ) : (
        <ul className="items">
          {due.slice(0, maxItems).map(({ name, firstTrigger, nextRunAt }) => (
            <li key={name}>
              <JobLink name={name} className="row-link clip" />
              <span className="muted grow clip">{firstTrigger}</span>
              <ListTime at={nextRunAt} />
            </li>
          ))}
        </ul>
      )}
    </Card>
  );
}

function LatestDataset({ dataset }: { dataset: DatasetView }) {
  const { name, version, rowCount, createdAt } = dataset;
  const rows = useGet('GET /datasets/{name}/rows', { name, query: { version, limit: 8 } });
  const title = (
    <>
      <DatasetLink name={name} />
      <Badge tone="busy">{isAnswerSet(dataset) ? 'Latest AnswerSet' : 'Latest dataset'}</Badge>
    </>
  );
  const aside = (
    <DatasetLink name={name}>
      Version {version} · {pluralize(rowCount, 'row')} · <Time at={createdAt} />
    </DatasetLink>
  );
  return (
    <Card title={title} aside={aside}>
      <Loaded query={rows}>{(found) => <SampleTable label={`The first rows of ${name}`} {...found} />}</Loaded>
    </Card>
  );
}

const getStartedLinks = (
  <RequireRole minRole="editor">
    <Link to="/library" className="button primary">
      <Upload /> Add data
    </Link>
    <Link to="/new-job" className="button">
      <Plus /> New job
    </Link>
  </RequireRole>
);

export function Overview() {
  const jobs = useFullList('GET /jobs');
  const [latest] = (useFullList('GET /datasets').data ?? []).toSorted(
    (a, b) => Number(isAnswerSet(b)) - Number(isAnswerSet(a)) || b.createdAt.localeCompare(a.createdAt),
  );
  return (
    <Page title="Overview">
      <Meters />
      <NeedsAttention jobs={jobs.data ?? []} />
      <Loaded query={jobs}>
        {(all) =>
          all.length === 0 ? (
            <Card>
              <Empty icon={Rocket} title="Keep your first dataset fresh" action={getStartedLinks}>
                Add a file or a table to the library, then press Automate to load it on a schedule. Its runs will show
                here.
              </Empty>
            </Card>
          ) : (
            <div className="halves">
              <LatestRuns />
              <UpNext jobs={all} />
            </div>
          )
        }
      </Loaded>
      {latest && <LatestDataset dataset={latest} />}
    </Page>
  );
}
