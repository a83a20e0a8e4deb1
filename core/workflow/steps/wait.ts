import { z } from 'zod';
import { valueFromJson } from '../../expression/value.ts';
import { Fault } from '../../fault.ts';
import type { JsonObject } from '../../json.ts';
import { duration, durationMs } from '../../model/duration.ts';
import { readiness } from '../../model/event.ts';
import { name } from '../../model/name.ts';
import { schedule } from '../../model/schedule.ts';
import { pathPattern, sqlQuery, tableName } from '../../model/source.ts';
import { variableName } from '../../model/variables.ts';
import { type StepAction, type StepContext, stepRule, stepSchema } from '../step-rule.ts';

const checkInterval = duration('100ms', '24h').optional();
const fileWait = z.strictObject({
  connection: name,
  path: pathPattern,
  readiness: readiness.optional(),
  every: checkInterval,
  variable: variableName.optional(),
  as: z.enum(['path', 'uri']).optional(),
});

const recordsWait = z.union([
  z.strictObject({ dataset: name, filter: z.string().min(1).optional() }),
  z.strictObject({ connection: name, table: tableName, every: checkInterval }),
  z.strictObject({ connection: name, query: sqlQuery, every: checkInterval }),
]);

export const waitKinds = ['delay', 'file', 'calendar', 'records', 'approval', 'callback'] as const;

const definition = stepSchema('wait', {
  delay: duration().optional(),
  file: fileWait.optional(),
  calendar: schedule.optional(),
  records: recordsWait.optional(),
  approval: z
    .union([z.literal(true), z.strictObject({ message: z.string().max(4000).optional(), dataset: name.optional() })])
    .optional(),
  callback: z.union([z.literal(true), z.strictObject({ variable: variableName.optional() })]).optional(),
  timeLimit: duration('1ms').optional(),
});
export type WaitStep = z.infer<typeof definition>;

/** `true` is short for an object with no options. */
const optionsIn = <Options>(field: Options | true) => (field === true ? undefined : field);

function waitUntil(code: string, until: number, now: number): StepAction {
  if (until <= now) return { type: 'succeed' };
  return { type: 'wait', code, until, message: `Waiting until ${new Date(until).toISOString()}.` };
}

function onCallback({ callback }: WaitStep, context: StepContext, payload: JsonObject): StepAction {
  const variable = optionsIn(callback)?.variable;
  if (variable) context.assign([[variable, valueFromJson(payload.body ?? null)]]);
  context.log(() => 'The callback came.', 'info');
  return { type: 'succeed', result: payload };
}

export const waitRule = stepRule({
  definition,
  // Each kind of wait sets its own few fields, so all are optional.
  result: z
    .object({
      path: z.string().describe('The path of the file that arrived.'),
      size: z.int().describe('The size of that file, in bytes.'),
      dataset: name.describe('The dataset that was watched or shown for approval.'),
      version: z.int().describe('The version of that dataset.'),
      lastApproved: z.int().nullable().describe('The version that was approved at this step before.'),
      approved: z.boolean().describe('True if the step was approved, and false if it was rejected.'),
      comment: z.string().describe('The comment of whoever decided.'),
      decidedBy: z.string().describe('Who approved or rejected the step.'),
      callbackUrl: z.string().describe('The signed URL, until the callback has come.'),
      body: z.json().describe('The body of the callback, as JSON or text.'),
    })
    .partial(),
  resultNames({ file, records, approval, callback }) {
    if (file) return ['path', 'size'];
    if (callback) return ['body', 'callbackUrl'];
    if (records && 'dataset' in records) return ['dataset', 'version'];
    const shown = optionsIn(approval)?.dataset ? (['dataset', 'version', 'lastApproved'] as const) : [];
    return approval ? ['approved', 'comment', 'decidedBy', ...shown] : [];
  },
  references: ({ file, records: source, calendar, approval }) => [
    { noun: 'connection', name: file?.connection, role: 'uses', path: ['file', 'connection'], source: file },
    { noun: 'calendar', name: calendar?.calendar, role: 'uses', path: ['calendar', 'calendar'] },
    { noun: 'dataset', name: optionsIn(approval)?.dataset, role: 'uses', path: ['approval', 'dataset'] },
    source && 'dataset' in source
      ? { noun: 'dataset', name: source.dataset, role: 'uses', path: ['records', 'dataset'] }
      : { noun: 'connection', name: source?.connection, role: 'reads', path: ['records', 'connection'], source },
  ],
  expressions(step, scope) {
    scope.template(['file', 'path'], step.file?.path);
    if (step.records && 'query' in step.records) scope.template(['records', 'query'], step.records.query);
    if (step.records && 'dataset' in step.records) scope.rowCondition(['records', 'filter'], step.records.filter);
    scope.template(['approval', 'message'], optionsIn(step.approval)?.message);
    if (waitKinds.filter((kind) => step[kind] !== undefined).length !== 1)
      scope.issue([], `A wait needs exactly one of ${waitKinds.join(', ')}.`);
    scope.define(step.file?.variable, 'text');
    scope.define(optionsIn(step.callback)?.variable, 'any');
  },
  requests: () => [],
  sideEffects: () => 'none',
  timeout: () => 'none',
  tasks: {
    'wait-file': ({ file }: { file: z.infer<typeof fileWait> }) => ({ polls: true, connections: [file.connection] }),
    'wait-records': ({ records }: { records: z.infer<typeof recordsWait> }) =>
      'dataset' in records
        ? { polls: true, reads: [records.dataset] }
        : { polls: true, connections: [records.connection] },
  },
  begin(step, context) {
    const { delay, calendar, approval, file, records } = step;
    const { now } = context;
    if (delay !== undefined) return waitUntil('delay', now + durationMs(delay), now);
    if (calendar) {
      const at = context.nextOccurrence(calendar) ?? ('once' in calendar ? now : undefined);
      if (at === undefined) throw new Fault('never-fires', 'The calendar event will not happen again.');
      return waitUntil('calendar', at, now);
    }
    if (approval) return { type: 'request-approval', ...optionsIn(approval) };
    if (file) {
      const message = `Waiting for ${file.path} on ${file.connection}.`;
      return { type: 'wait', code: 'file', message, work: { kind: 'wait-file', file } };
    }
    if (records) {
      const message = `Waiting for records in ${'dataset' in records ? records.dataset : records.connection}.`;
      return { type: 'wait', code: 'records', message, work: { kind: 'wait-records', records } };
    }
    const early = context.takeEarlyCallback();
    if (early) return onCallback(step, context, early);
    const result = { callbackUrl: context.callbackUrl() };
    return { type: 'wait', code: 'callback', message: 'Waiting for its callback.', result };
  },
  onCallback,
});
