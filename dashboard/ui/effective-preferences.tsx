import type { ApiResponse } from '../../core/api/responses.ts';
import { useGet } from '../api/queries.ts';
import { Loaded } from './feedback.tsx';
import { Card } from './page.tsx';
import { Table } from './table.tsx';
import { formatValue } from './text/labels.ts';
import { preferenceLabel } from './text/preference-labels.ts';

type Effective = ApiResponse<'EffectivePreferences'>;
type Props =
  { route: 'GET /jobs/{name}/preferences'; name: string } | { route: 'GET /runs/{id}/preferences'; id: string };

const PreferenceTable = ({ title, rows }: { title: string; rows: [string, Effective['job'][string]][] }) => (
  <Card title={title}>
    <Table
      label={title}
      rows={rows}
      getKey={([name]) => name}
      columns={[
        { head: 'Preference', cell: ([name]) => preferenceLabel(name) },
        {
          head: 'Value',
          className: 'grow half wrap',
          cell: ([, { value, origin }]) => (origin === 'default' ? formatValue(value) : <b>{formatValue(value)}</b>),
        },
        {
          head: 'Comes from',
          className: 'grow half wrap muted',
          cell: ([, { origin, overridden }]) =>
            [origin, ...overridden.map((other) => `overriding ${formatValue(other.value)} from ${other.origin}`)].join(
              ', ',
            ),
        },
      ]}
    />
  </Card>
);

/** Shows the preferences that apply to a job or a run, and for each step those that differ. */
export function EffectivePreferences({ route, ...request }: Props) {
  return (
    <Loaded query={useGet(route, request)}>
      {({ job, steps }) => (
        <>
          <PreferenceTable title="Preferences in effect" rows={Object.entries(job)} />
          {steps.map(({ path, preferences }) => {
            const rows = Object.entries(preferences).filter(
              ([name, { origin }]) => origin !== (job[name]?.origin ?? 'default'),
            );
            return (
              rows.length > 0 && (
                <PreferenceTable key={path.join('/')} title={`For the step ${path.join('/')}`} rows={rows} />
              )
            );
          })}
        </>
      )}
    </Loaded>
  );
}
