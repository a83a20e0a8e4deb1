import { z } from 'zod';
import { duration } from './duration.ts';
import { description, name } from './name.ts';

export const logLevels = ['debug', 'info', 'notice', 'warning', 'error', 'critical'] as const;
export type LogLevel = (typeof logLevels)[number];

export const preferences = z.strictObject({
  timeout: duration('1ms', '24h').nullable().optional(),
  retries: z.int().min(0).max(20).optional(),
  concurrent: z.boolean().optional(),
  stopOnFailure: z.boolean().optional(),
  /** Drops the cached profiles and intermediate results of the datasets that a step reads and writes. */
  flushCaches: z.boolean().optional(),
  logLevel: z.enum(logLevels).optional(),
  serviceAccount: name.optional(),
});
export type Preferences = z.infer<typeof preferences>;

export const environment = z.strictObject({ description: description.optional(), preferences });
export type Environment = z.infer<typeof environment>;
