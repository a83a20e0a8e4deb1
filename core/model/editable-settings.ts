import type { DatasetSettings } from './dataset.ts';
import type { TenantSettings } from './tenant.ts';

// The fields that a PATCH changes. An ETag covers only these, so that a load or a deactivation causes no conflict.

export const editableTenantSettings = ({ name, timeZone, slots, guardrails, limits }: TenantSettings) => ({
  name,
  timeZone,
  slots,
  guardrails,
  limits,
});

export const editableDatasetSettings = ({ description, retention }: DatasetSettings) => ({
  description: description || undefined,
  retention: retention && Object.keys(retention).length > 0 ? retention : undefined,
});
