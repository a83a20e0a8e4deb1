import { z } from 'zod';
import { definitionsFile } from '../../model/definitions-file.ts';
import { deliveryStates } from '../../model/delivery.ts';
import { usageNotifications } from '../../model/notification.ts';
import { deactivation, tenantSettings } from '../../model/tenant.ts';
import { cause, count, flag, instant, issue, page, text, texts } from './fields.ts';
import { remedies } from './remedies.ts';
import { alertKind } from './runs.ts';

const byPeriod = <Window extends z.ZodType>(window: Window) =>
  z.object({ daily: window, weekly: window, monthly: window });
const usage = z.object({ used: count, limit: count.nullable(), resetsAt: instant });
const time = { taskMs: count, upMs: count };

const Mail = z.object({
  id: text,
  at: instant,
  to: text,
  subject: text,
  paragraphs: texts,
  excerpt: text.optional(),
  link: z.object({ label: text, url: text }).optional(),
  linkShownTo: text.optional().describe('Who made this invitation, if you did not. Only they see its `link`.'),
});

export const workspaceResponses = {
  Tenant: z.object({
    id: text,
    name: text,
    timeZone: text,
    guardrails: tenantSettings.shape.guardrails.unwrap(),
    slots: count,
    limits: tenantSettings.shape.limits,
    active: flag,
    deactivation: deactivation.optional(),
  }),
  TenantSummary: z.object({
    id: text,
    name: text,
    history: text.describe('The binding of the database that holds its history.'),
    createdAt: instant,
  }),
  NewTenant: z.object({ id: text, apiKey: text.describe("An owner's key. It is not shown again.") }),
  DefinitionsFile: definitionsFile,
  DefinitionsCheck: z.object({ valid: flag, errors: z.array(issue) }),
  Usage: byPeriod(usage),
  Forecast: byPeriod(usage.extend({ expected: count, overLimitAt: instant.optional() })).extend({
    isComplete: flag.describe(
      'False if the figures are lower bounds: there were too many scheduled times, or a loop of unknown length starts jobs.',
    ),
  }),
  TimeUsage: z.object({ month: text, ...time, jobs: z.array(z.object({ job: text, ...time })) }),
  Storage: z.object({ datasets: count, files: count, drafts: count, used: count, limit: count.nullable() }),
  CleanUp: z.object({ removed: count, removedBytes: count }),
  Ticket: z.object({ ticket: text }),
  Delivery: z.object({
    id: text,
    kind: z.enum([...alertKind.options, 'test']),
    job: text.optional(),
    runId: text.optional(),
    channel: z.enum(['email', 'slack', 'teams', 'webhook']),
    to: text.describe('An email address, or the name of a connection.'),
    subject: text,
    state: z.enum(deliveryStates),
    reason: text.optional(),
    message: text,
    createdAt: instant,
    nextAttemptAt: instant.optional(),
    attempts: z.array(cause.extend({ at: instant })),
  }),
  UsageNotifications: usageNotifications,
  Mail,
  Mailbox: page(Mail).extend({ transport: z.enum(['smtp', 'cloudflare', 'mailbox']) }),
  Resealed: z.object({
    resealed: count,
    unreadable: z.array(z.object({ tenant: text, connection: text })),
    nextCursor: text.nullable(),
  }),
  Restored: z.object({ undo: text.describe('The bookmark of the state just before this restore.') }),
  Health: z.object({
    status: z.enum(['ok', 'failing']),
    checks: z.object({ databases: text, bucket: text, objects: text }).describe('Each is `ok`, or says what is wrong.'),
  }),
  ScrapeTargets: z.array(z.object({ targets: texts, labels: z.record(text, text) })),
  Problem: z.object({
    title: text.optional(),
    status: count,
    code: text.describe('A stable code for programs to match on.'),
    detail: text.describe('The cause, in plain words.'),
    path: text.optional().describe('The `path` of the first of the `errors`.'),
    errors: z.array(issue).optional(),
    remedies: remedies.optional(),
    rejects: z
      .array(z.object({ source: text, line: count, cause: text, raw: text }))
      .optional()
      .describe('The first few of the rejected rows that stopped a load.'),
    sheets: z.array(text).optional().describe('The visible sheets of a workbook whose preview failed.'),
  }),
};
