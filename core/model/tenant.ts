import { z } from 'zod';
import { timeZone } from './schedule.ts';

const limit = z.int().min(0).nullable().optional();
/** Guardrails limit the number of runs in each period. */
const guardrails = z.strictObject({ daily: limit, weekly: limit, monthly: limit });
export type Guardrails = z.infer<typeof guardrails>;

/** How many runs of a tenant may move data at once. */
export const defaultSlots = 4;
export const defaultTimeZone = 'UTC';
export const defaultRequestsPerMinute = 1_200_000;

const limits = z.strictObject({ storageBytes: limit, requestsPerMinute: z.int().min(1).nullable().optional() });
export type Limits = z.infer<typeof limits>;

/** The settings that the operator controls. A workspace's owner may change only the time zone. */
export const tenantSettings = z.strictObject({
  name: z.string().trim().min(1).max(120),
  timeZone: timeZone.optional(),
  guardrails: guardrails.optional(),
  slots: z.int().min(1).max(64).optional(),
  limits: limits.optional(),
});
export type TenantSettings = z.infer<typeof tenantSettings>;

/** A change to the settings. A field that is left out keeps its value, and null restores the default. */
export const tenantChanges = tenantSettings
  .partial()
  .extend({ timeZone: timeZone.nullish(), slots: tenantSettings.shape.slots.unwrap().nullish() });
export type TenantChanges = z.infer<typeof tenantChanges>;

export const instant = z.iso.datetime({ offset: true, error: 'Write an instant as 2027-01-03T07:00:00Z.' });

export const deactivation = z.strictObject({ until: instant.optional(), reason: z.string().max(500).optional() });
export type Deactivation = z.infer<typeof deactivation>;
