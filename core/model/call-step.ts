import { z } from 'zod';
import { formula } from './control-steps.ts';
import { duration } from './duration.ts';
import { name } from './name.ts';

const url = z.string().min(1).max(8000);

export const callStep = z.strictObject({
  type: z.literal('call'),
  connection: name.optional(),
  url,
  method: z.enum(['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE']).optional(),
  headers: z.record(z.string(), z.string()).optional(),
  body: z.json().optional(),
  poll: z
    .strictObject({ url, every: duration('10ms', '24h'), succeeded: formula, failed: formula.optional() })
    .optional(),
  callback: z.literal(true).optional(),
  timeLimit: duration('1ms').optional(),
});
export type CallStep = z.infer<typeof callStep>;

export const qlikReloadStep = z.strictObject({
  type: z.literal('qlik-reload'),
  connection: name,
  app: z.string().min(1).max(200),
  timeLimit: duration('1ms').optional(),
});
export type QlikReloadStep = z.infer<typeof qlikReloadStep>;
