import { z } from 'zod';
import { valueFromJson } from '../../expression/value.ts';
import type { Json } from '../../json.ts';
import { duration } from '../../model/duration.ts';
import { name } from '../../model/name.ts';
import { formula, variableName } from '../../model/variables.ts';
import { remoteLog } from '../result-fields.ts';
import { stepRule, stepSchema } from '../step-rule.ts';

const url = z.string().min(1).max(8000);
const method = z.string().regex(/^(GET|HEAD|POST|PUT|PATCH|DELETE)$/i, 'Use GET, HEAD, POST, PUT, PATCH or DELETE.');
const pollInterval = duration('10ms', '24h');

const callStep = stepSchema('call', {
  /** An HTTP connection. Relative URLs are resolved against it, and its secrets are sent to its origin. */
  connection: name.optional(),
  url,
  method: method.optional(),
  headers: z
    .record(z.string().regex(/^[\w!#$%&'*+.^`|~-]{1,200}$/, 'This is not a header name.'), z.string())
    .optional(),
  body: z.json().optional(),
  /** Sending the request twice does no harm, so a request that got no response may be sent again. */
  idempotent: z.boolean().optional(),
  /** A request that finds out whether the work was started, if the main request got no response. */
  lookup: z.strictObject({ url, found: formula }).optional(),
  poll: z
    .strictObject({
      url,
      every: pollInterval,
      /** The interval grows by half with each poll, up to this limit. */
      backoffTo: pollInterval.optional(),
      succeeded: formula,
      failed: formula.optional(),
    })
    .optional(),
  callback: z.union([z.literal(true), z.strictObject({ succeeded: formula, failed: formula.optional() })]).optional(),
  log: z.strictObject({ url }).optional(),
  cancel: z.strictObject({ url, method: method.optional() }).optional(),
  /** This variable receives the body of the last response. */
  variable: variableName.optional(),
  timeLimit: duration('1ms').optional(),
});
export type CallStep = z.infer<typeof callStep>;

/** Sends an HTTP request, and can follow the work that it starts by polling or by a callback. */
export const callRule = stepRule({
  definition: callStep,
  result: z
    .object({
      status: z.int().describe('The HTTP status of the last response.'),
      body: z.custom<Json>().describe('The body of the last response, as JSON or text.'),
      bodyTooLong: z.boolean().describe('True if the body was too long to keep, and otherwise null.'),
      log: remoteLog,
    })
    .partial(),
  references: (step) => [
    { noun: 'connection', name: step.connection, role: 'uses', path: ['connection'], type: 'http' },
  ],
  expressions(step, scope) {
    for (const field of ['url', 'headers', 'body'] as const) scope.template([field], step[field]);
    scope.template(['lookup', 'url'], step.lookup?.url);
    for (const field of ['poll', 'log', 'cancel'] as const) scope.template([field, 'url'], step[field]?.url, true);
    scope.condition(['lookup', 'found'], step.lookup?.found, true);
    for (const [field, conditions] of Object.entries({ poll: step.poll, callback: step.callback })) {
      if (typeof conditions !== 'object') continue;
      scope.condition([field, 'succeeded'], conditions.succeeded, true);
      scope.condition([field, 'failed'], conditions.failed, true);
    }
    scope.define(step.variable, 'any');
  },
  requests: (step) => [step, step.poll, step.lookup, step.log, step.cancel].flatMap((request) => request ?? []),
  sideEffects: () => 'external',
  timeout: () => 'optional',
  tasks: { call: ({ step }: { step: CallStep }) => ({ connections: [step.connection] }) },
  begin: (step) => ({ type: 'start-task', work: { kind: 'call', step } }),
  isFinalCallback({ callback }, context, payload) {
    if (typeof callback !== 'object') return true;
    const response = new Map([['response', valueFromJson({ status: 200, ...payload })]]);
    return [callback.succeeded, callback.failed ?? false].some(
      (condition) => context.evaluate(condition, response) === true,
    );
  },
});
