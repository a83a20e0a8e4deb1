import type { CheckedFile } from '../../core/api/routes/workspace.ts';
import type { JsonObject } from '../../core/json.ts';
import type { ServiceAccount } from '../../core/model/access.ts';
import type { HolidayCalendar } from '../../core/model/calendar.ts';
import { editableTenantSettings } from '../../core/model/editable-settings.ts';
import type { Environment } from '../../core/model/preferences.ts';
import { defaultSlots, defaultTimeZone, type TenantChanges, type TenantSettings } from '../../core/model/tenant.ts';
import { countersInZone } from '../../core/runs/guardrails.ts';
import { addAuditDetails } from './access/audit.ts';
import { auditRejection } from './access/authorize.ts';
import { keyOperations, sessionOperations } from './access/credentials.ts';
import { environmentOperations } from './access/delegation.ts';
import type { Joined } from './access/owners.ts';
import { memberOperations, serviceAccountOperations } from './access/principals.ts';
import { rescheduleJobs, setTenantActivity } from './jobs/activation.ts';
import { planStandby } from './jobs/standbys.ts';
import { forecast, usage } from './jobs/usage.ts';
import { usageNotificationOperations } from './notifications/usage-warning.ts';
import { alertOperations } from './operations/alerts.ts';
import { approvalOperations } from './operations/approvals.ts';
import { backgroundTaskOperations } from './operations/background-tasks.ts';
import { connectionOperations } from './operations/connections.ts';
import { datasetOperations } from './operations/datasets.ts';
import { deliveryOperations } from './operations/deliveries.ts';
import { deployOperations } from './operations/deployments.ts';
import { earlierDraftOperations } from './operations/drafts.ts';
import { dryRun } from './operations/dry-run.ts';
import { jobDraftOperations } from './operations/job-drafts.ts';
import { jobOperations } from './operations/jobs.ts';
import { publishByHand } from './operations/manual-publish.ts';
import { metrics } from './operations/metrics.ts';
import { projectDraftOperations } from './operations/project-drafts.ts';
import { projectOperations } from './operations/projects.ts';
import { runOperations } from './operations/runs.ts';
import { storageOperations } from './operations/storage.ts';
import { streamOperations } from './operations/streams.ts';
import { backfillOperations } from './runs/backfills.ts';
import { type DefinitionTypes, definitionOperations, findDefinition, saveDefinition } from './store/definitions.ts';
import { findJob, liveDefinition } from './store/jobs.ts';
import { timeUsage } from './store/meters.ts';
import { type Precondition, requirePrecondition, type Savable, withConditionalPut } from './store/preconditions.ts';
import { findProject } from './store/projects.ts';
import { changeSettings, currentCounters, deactivationEnd, tenantSettings, writeFact } from './store/settings.ts';
import type { Transaction } from './store/transaction.ts';
import { jobNamesThat } from './store/uses.ts';
import { eventOperations } from './tasks/file-events.ts';
import { claimTask, renewLease } from './tasks/lease.ts';
import { reportTask } from './tasks/report.ts';
import { signal } from './tasks/signals.ts';
import { markUpgraded } from './upgrades.ts';

function describeTenant(tx: Transaction) {
  const { id, name, timeZone, guardrails, slots, limits, deactivation } = tenantSettings(tx);
  const active = deactivationEnd(deactivation) <= tx.now;
  return { id, name, timeZone, guardrails, slots, limits, active, deactivation: active ? undefined : deactivation };
}

function changeTenant(tx: Transaction, asked: TenantChanges, precondition?: Precondition) {
  requirePrecondition(precondition, editableTenantSettings(tenantSettings(tx)), 'workspace');
  const { timeZone: newZone, slots, ...others } = asked;
  const changes = {
    ...others,
    ...(newZone !== undefined && { timeZone: newZone ?? defaultTimeZone }),
    ...(slots !== undefined && { slots: slots ?? defaultSlots }),
  };
  const { timeZone, guardrails, limits } = tenantSettings(tx);
  const isZoneChanging = changes.timeZone !== undefined && changes.timeZone !== timeZone;
  if (isZoneChanging) writeFact('counters', countersInZone(currentCounters(tx), changes.timeZone!));
  changeSettings(tx, {
    ...changes,
    guardrails: { ...guardrails, ...changes.guardrails },
    limits: { ...limits, ...changes.limits },
  });
  if (isZoneChanging) rescheduleJobs(tx);
  addAuditDetails(tx, changes as JsonObject);
  tx.needsAdmission = true;
  return describeTenant(tx);
}

const conditional = <Area extends Savable>(noun: keyof DefinitionTypes, area: Area) =>
  withConditionalPut(noun, area, (_, name) => findDefinition(noun, name));

function findLiveDefinition(tx: Transaction, name: string) {
  const job = findJob(tx, name);
  return job && liveDefinition(job);
}

/** Everything that the code in worker/ can call on a tenant. Each operation is one transaction. */
export const operations = {
  tenant: {
    create(tx: Transaction, id: string, secret: string, settings: TenantSettings, firstKey?: string) {
      writeFact('settings', {
        timeZone: defaultTimeZone,
        guardrails: {},
        slots: defaultSlots,
        ...settings,
        id,
        secret,
      });
      markUpgraded();
      if (firstKey) keyOperations.createForOperator(tx, firstKey);
    },
    describe: describeTenant,
    change: changeTenant,
    setActivity: setTenantActivity,
    usage,
    forecast,
    timeUsage,
    metrics,
  },
  definitions: {
    dryRun(tx: Transaction, file: CheckedFile, joined: Joined = []): never {
      const put = (_: Transaction, name: string, account: ServiceAccount) =>
        serviceAccountOperations.put(tx, name, account, joined);
      return dryRun(tx, file, { ...operations, serviceAccounts: { put } });
    },
  },
  jobs: withConditionalPut('job', jobOperations, findLiveDefinition),
  jobDrafts: jobDraftOperations,
  earlierDrafts: earlierDraftOperations,
  deployments: deployOperations,
  runs: runOperations,
  backfills: backfillOperations,
  approvals: approvalOperations,
  alerts: alertOperations,
  deliveries: deliveryOperations,
  usageNotifications: usageNotificationOperations,
  datasets: datasetOperations,
  projects: {
    ...withConditionalPut('project', projectOperations, (_, name) => findProject(name)?.definition),
    publish: publishByHand,
  },
  projectDrafts: projectDraftOperations,
  events: conditional('event', eventOperations),
  streams: streamOperations,
  connections: conditional('connection', connectionOperations),
  storage: storageOperations,
  environments: conditional('environment', {
    ...environmentOperations,
    put(tx: Transaction, name: string, environment: Environment) {
      const saved = environmentOperations.put(tx, name, environment);
      for (const job of jobNamesThat('uses', 'environment', name)) planStandby(tx, job);
      return saved;
    },
  }),
  access: { caller: (tx: Transaction) => tx.caller!, auditRejection },
  members: conditional('member', memberOperations),
  serviceAccounts: conditional('service account', serviceAccountOperations),
  keys: keyOperations,
  sessions: sessionOperations,
  calendars: conditional('calendar', {
    ...definitionOperations('calendar'),
    put(tx: Transaction, name: string, calendar: HolidayCalendar) {
      const saved = saveDefinition(tx, 'calendar', name, calendar);
      rescheduleJobs(tx, jobNamesThat('uses', 'calendar', name));
      return saved;
    },
  }),
  tasks: {
    claim: claimTask,
    renew: renewLease,
    report: reportTask,
    signal,
    ...backgroundTaskOperations,
  },
};

export type Operations = typeof operations;
