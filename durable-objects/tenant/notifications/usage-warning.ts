import { isAtLeast } from '../../../core/access/rights.ts';
import { invalidDefinition } from '../../../core/fault.ts';
import type { Recipient, UsageNotifications } from '../../../core/model/notification.ts';
import { formatUtcMinute, type UsageForecast } from '../../../core/notifications/notice.ts';
import { type Counters, guardrailPeriods } from '../../../core/runs/guardrails.ts';
import { memberOperations } from '../access/principals.ts';
import { checkChannels } from '../jobs/check-channels.ts';
import { forecast } from '../jobs/usage.ts';
import { type Precondition, requirePrecondition } from '../store/preconditions.ts';
import { currentCounters, readFact, tenantSettings, writeFact } from '../store/settings.ts';
import { setTimer } from '../store/timers.ts';
import type { Transaction } from '../store/transaction.ts';
import { recordUses } from '../store/uses.ts';
import { storeAlert } from './alerts.ts';
import { queueDeliveries } from './deliver.ts';
import { portalLink } from './portal-link.ts';

const warningPercent = 80;
const maxMembers = 10_000;

/** Returns the limits that are nearly used up and have had no warning. A new period or limit gets a new warning. */
function limitsToWarnAbout(tx: Transaction, counters: Counters) {
  const { guardrails } = tenantSettings(tx);
  return guardrailPeriods.flatMap((period) => {
    const limit = guardrails[period];
    if (!limit || counters[period].used * 100 < limit * warningPercent) return [];
    const mark = `${counters[period].nextDay}/${limit}`;
    return readFact('usageWarned')?.[period] === mark ? [] : [{ period, limit, mark }];
  });
}

/** The warning includes a forecast, which reads every schedule. A timer does that work, so that no run waits for it. */
export function planUsageWarning(tx: Transaction, counters: Counters) {
  if (limitsToWarnAbout(tx, counters).length > 0) setTimer('usage-warning', '', tx.now);
}

function describe({ period, used, limit, resetsAt, expected, overLimitAt }: UsageForecast, isComplete: boolean) {
  const now = `${used} of the ${limit} ${period} runs are used. The count resets at ${formatUtcMinute(resetsAt)}.`;
  const prediction = `By then the schedules will have brought it to ${isComplete ? '' : 'at least '}${expected}`;
  return `${now} ${prediction}${overLimitAt ? `, so runs will be refused from ${formatUtcMinute(overLimitAt)}` : ''}.`;
}

const administrators = (tx: Transaction): Recipient[] =>
  memberOperations
    .list(tx, { limit: maxMembers })
    .items.flatMap(({ name, definition }) => (isAtLeast(definition.role, 'admin') ? [{ email: name }] : []));

export function warnOfUsage(tx: Transaction) {
  const due = limitsToWarnAbout(tx, currentCounters(tx));
  if (due.length === 0) return;
  const windows = forecast(tx);
  const recipients = readFact('usageNotifications')?.recipients ?? administrators(tx);
  for (const { period, limit, mark } of due) {
    writeFact('usageWarned', { ...readFact('usageWarned'), [period]: mark });
    const usage = { period, ...windows[period], limit };
    const alert = { kind: 'usage', message: describe(usage, windows.isComplete) } as const;
    storeAlert(tx, alert);
    const url = portalLink(tx, '/settings', { tab: 'usage' });
    queueDeliveries(tx, { ...alert, at: tx.now, workspace: tenantSettings(tx).name, usage, url }, recipients);
  }
}

export const usageNotificationOperations = {
  get: (_: Transaction): UsageNotifications => readFact('usageNotifications') ?? {},
  put(_: Transaction, settings: UsageNotifications, precondition?: Precondition) {
    requirePrecondition(precondition, readFact('usageNotifications') ?? {}, 'list of recipients');
    const { recipients = [] } = settings;
    const issues = checkChannels(recipients, 'recipients');
    if (issues.length > 0) throw invalidDefinition(issues);
    const names = recipients.flatMap(({ connection }) => connection ?? []);
    recordUses(
      'warning',
      'usage',
      names.map((name) => ({ noun: 'connection', name, role: 'uses' })),
    );
    writeFact('usageNotifications', settings);
    return settings;
  },
};
