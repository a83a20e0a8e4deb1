import { useQuery } from '@tanstack/react-query';
import { CalendarClock } from 'lucide-react';
import { useState } from 'react';
import type { Schedule } from '../../../core/model/schedule.ts';
import { api } from '../../api/client.ts';
import type { JobSummary } from '../../api/response-types.ts';
import { Empty } from '../../ui/feedback.tsx';
import { Filter, useUrlParams } from '../../ui/filters.tsx';
import { JobLink } from '../../ui/links.tsx';
import { Card } from '../../ui/page.tsx';
import { ShowMore } from '../../ui/table.tsx';
import { percent, pluralize } from '../../ui/text/numbers.ts';
import { clockTime, dayMs, hourMs, shortTime, weekdayAndDay } from '../../ui/text/time.ts';

const maxTicks = 200;
const maxSchedules = 20;
const pageSize = 25;

interface TimeAxis {
  start: number;
  ms: number;
  /** The last time for which runs are shown. The axis, which covers `ms` from `start`, can extend past this time. */
  end: number;
}

/** Fetches a job's next run times (`ticks`). After `denseFrom` there are too many, so a solid bar is drawn. */
async function fetchDueTimes(name: string) {
  const [{ triggers = [] }, status] = await Promise.all([
    api.call('GET /jobs/{name}', { name }),
    api.call('GET /jobs/{name}/status', { name }),
  ]);
  const due = status.triggers.filter(({ nextAt }) => nextAt).sort((a, b) => a.nextAt!.localeCompare(b.nextAt!));
  const lists = await Promise.all(
    due.slice(0, maxSchedules).map(async ({ position, nextAt }) => {
      // Of all the kinds of trigger, only a schedule has a `nextAt`, so this cast is safe.
      const schedule = triggers[position] as Schedule;
      const trigger = 'every' in schedule ? { start: nextAt, ...schedule } : schedule;
      const { next } = await api.call('POST /schedules/preview', { body: { trigger, after: nextAt, count: maxTicks } });
      return next.map(Date.parse);
    }),
  );
  return {
    ticks: [...new Set([...due.map(({ nextAt }) => Date.parse(nextAt!)), ...lists.flat()])],
    denseFrom: Math.min(...lists.map((list) => list[maxTicks - 1] ?? Infinity)),
  };
}

function JobRow({ job, start, ms, end }: TimeAxis & { job: JobSummary }) {
  const { data } = useQuery({
    queryKey: ['due', job.name, job.version, job.nextRunAt],
    queryFn: () => fetchDueTimes(job.name),
  });
  const ticks = (data?.ticks ?? [Date.parse(job.nextRunAt!)]).filter((at) => at <= end);
  const isDense = data !== undefined && data.denseFrom < end;
  return (
    <div className="due-row">
      <JobLink name={job.name} className="clip" />
      <div
        className="due-track"
        role="img"
        aria-label={`${isDense ? 'More than ' : ''}${pluralize(ticks.length, 'run')} due`}
      >
        {ticks.map((at) => (
          <i key={at} title={shortTime(at)} style={{ left: percent(at - start, ms) }} />
        ))}
        {isDense && <i title={job.firstTrigger} style={{ left: percent(data.denseFrom - start, ms), width: '100%' }} />}
      </div>
    </div>
  );
}

export function DueTimeline({ jobs }: { jobs: JobSummary[] }) {
  const isWeek = useUrlParams()[0].span === '7d';
  const [limit, setLimit] = useState(pageSize);
  const [parts, partMs, label] = isWeek ? [8, dayMs, weekdayAndDay] : [9, 3 * hourMs, clockTime];
  const axis = {
    start: isWeek ? new Date().setHours(0, 0, 0, 0) : new Date().setMinutes(0, 0, 0),
    ms: parts * partMs,
    end: Date.now() + (parts - 1) * partMs,
  };
  const marks = Array.from({ length: parts }, (_, at) => axis.start + at * partMs);
  const due = jobs
    .filter(({ willNotFire, nextRunAt }) => !willNotFire && nextRunAt && Date.parse(nextRunAt) <= axis.end)
    .sort((a, b) => a.nextRunAt!.localeCompare(b.nextRunAt!));
  return (
    <Card
      title={`Due in the next ${isWeek ? '7 days' : '24 hours'}`}
      aside={<Filter name="span" label="Show" options={{ '24h': '24 hours', '7d': '7 days' }} />}
    >
      {due.length === 0 ? (
        <Empty icon={CalendarClock} title="Nothing is due in this time">
          Show a longer time, or give a job a schedule in its settings.
        </Empty>
      ) : (
        <div style={{ '--parts': parts } as React.CSSProperties}>
          <div className="due-row">
            <span>Your local time</span>
            <div className="due-track">
              {marks.map((at) => (
                <span key={at} style={{ left: percent(at - axis.start, axis.ms) }}>
                  {label(isWeek ? at + dayMs / 2 : at)}
                </span>
              ))}
            </div>
          </div>
          {due.slice(0, limit).map((job) => (
            <JobRow key={job.name} job={job} {...axis} />
          ))}
        </div>
      )}
      {due.length > limit && <ShowMore onClick={() => setLimit(limit + pageSize)} />}
    </Card>
  );
}
