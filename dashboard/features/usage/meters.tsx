import { Link } from '@tanstack/react-router';
import { Tooltip } from 'radix-ui';
import type { Period } from '../../../core/runs/guardrails.ts';
import { useGet } from '../../api/queries.ts';
import type { UsageWindow } from '../../api/response-types.ts';
import { Facts } from '../../ui/page.tsx';
import { formatCount, percent } from '../../ui/text/numbers.ts';
import { Time } from '../../ui/time.tsx';

export const periodLabels: [Period, string][] = [
  ['daily', 'Today'],
  ['weekly', 'This week'],
  ['monthly', 'This month'],
];

export const useForecast = () => useGet('GET /usage/forecast');

const warningShare = 0.8;

function usageTone({ used, limit, overLimitAt }: UsageWindow) {
  if (limit === null) return undefined;
  return used >= limit ? 'bad' : used >= warningShare * limit || overLimitAt ? 'warn' : undefined;
}

function describeOutlook({ used, limit, expected, overLimitAt }: UsageWindow) {
  if (limit !== null && used >= limit) return 'Limit reached';
  return overLimitAt ? 'Heading over the limit' : `Forecast ${formatCount(expected)}`;
}

/** A bar that shows the used and forecast runs as a share of the limit. The bar is empty if there is no limit. */
export function UsageBar({ usage }: { usage: UsageWindow | undefined }) {
  const limit = usage?.limit ?? 0;
  return (
    <span className="progress" data-tone={usage && usageTone(usage)}>
      <i className="expected" style={{ width: percent(usage?.expected ?? 0, limit) }} />
      <i style={{ width: percent(usage?.used ?? 0, limit) }} />
    </span>
  );
}

/** Shows the runs of one day, week or month against its limit. Unless `isComplete`, the forecast is a lower bound. */
export function UsageFacts({ usage, isComplete }: { usage: UsageWindow; isComplete: boolean }) {
  const { used, limit, expected, resetsAt, overLimitAt } = usage;
  return (
    <Facts
      facts={[
        ['Used', formatCount(used)],
        [
          'Limit',
          limit === null ? 'None' : `${formatCount(limit)}, with ${formatCount(Math.max(0, limit - used))} left`,
        ],
        ['Forecast', `${isComplete ? '' : 'At least '}${formatCount(expected)} by the reset`],
        ['Over limit from', used < (limit ?? 0) && overLimitAt && <Time at={overLimitAt} exact />],
        ['Resets', <Time key="resets" at={resetsAt} exact />],
      ]}
    />
  );
}

export function Meters() {
  const { data } = useForecast();
  return (
    <Tooltip.Provider delayDuration={200}>
      <div className="meters">
        {periodLabels.map(([period, label]) => {
          const usage = data?.[period];
          return (
            <Tooltip.Root key={period}>
              <Tooltip.Trigger asChild>
                <Link to="/settings" search={{ tab: 'usage' }} className="meter">
                  <span className="line muted">
                    <span className="grow">{label}</span>
                    {usage && <small className="hide-sm">{describeOutlook(usage)}</small>}
                  </span>
                  <span className="clip">
                    <b>{usage ? formatCount(usage.used) : '–'}</b>{' '}
                    <span className="muted">
                      {usage?.limit == null ? (usage?.used === 1 ? 'run' : 'runs') : `of ${formatCount(usage.limit)}`}
                      <span className="hide-sm">{usage && (usage.limit === null ? ', no limit' : ' runs')}</span>
                    </span>
                  </span>
                  <UsageBar usage={usage} />
                </Link>
              </Tooltip.Trigger>
              {usage && (
                <Tooltip.Portal>
                  <Tooltip.Content
                    className="floating popover"
                    side="bottom"
                    align="start"
                    sideOffset={6}
                    collisionPadding={8}
                  >
                    <UsageFacts usage={usage} isComplete={data.isComplete} />
                  </Tooltip.Content>
                </Tooltip.Portal>
              )}
            </Tooltip.Root>
          );
        })}
      </div>
    </Tooltip.Provider>
  );
}
