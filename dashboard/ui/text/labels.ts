import type { JobType } from '../../../core/model/job.ts';
import { type RunKind, type RunState, type RunTrigger, refreshTarget } from '../../../core/runs/run.ts';
import type { StepStatus } from '../../../core/workflow/state.ts';
import type { Pins } from '../../api/response-types.ts';

export const runStateLabels: Record<RunState, string> = {
  queued: 'Queued',
  running: 'Running',
  success: 'Success',
  'completed-with-errors': 'Completed with errors',
  error: 'Error',
  'over-limit': 'Over limit',
  skipped: 'Skipped',
  cancelled: 'Cancelled',
};

export const stateLabels: Record<RunState | StepStatus, string> = {
  ...runStateLabels,
  pending: 'Pending',
  waiting: 'Waiting',
  blocked: 'Blocked',
};

export const jobTypeLabels: Record<JobType, string> = {
  import: 'Library',
  publish: 'Project',
  chain: 'Task chain',
  workflow: 'Workflow',
};

export const runKindLabels: Record<RunKind, string> = { production: 'Production', test: 'Test', deploy: 'Deploy' };

export const triggerLabels: Record<RunTrigger, string> = {
  api: 'API',
  portal: 'Portal',
  retry: 'Retry',
  schedule: 'Schedule',
  event: 'Event',
  job: 'Upstream job',
  dataset: 'New data',
  parent: 'Parent run',
  backfill: 'Backfill',
  refresh: 'Refresh',
};

/** The name to show for a run's job. */
export function runJobLabel(job: string) {
  const target = refreshTarget(job);
  return target === undefined ? job : `Refresh of ${target}`;
}

/** Turns an identifier into a label: `outOfRange` and `out-of-range` both become "Out of range". */
export function humanize(code: string): string {
  if (code.startsWith('params.')) return code;
  const words = code
    .replace(/[-_.]|(?<=[a-z])(?=[A-Z])/g, ' ')
    .toLowerCase()
    .replace(/\b(cpu|csv|tsv|json|ndjson|xlsx|xml|url|lf|crlf)\b/g, (acronym) => acronym.toUpperCase());
  return words.charAt(0).toUpperCase() + words.slice(1);
}

/** Abbreviates a run id to its last characters. The first ones are a timestamp, and differ little between runs. */
/** Lists the first few names, and counts the rest. */
export const listNames = (names: string[], shown = 8) =>
  names.slice(0, shown).join(', ') + (names.length > shown ? ` and ${names.length - shown} more` : '');

export const shortId = (id: string) => id.slice(-7);

export const includesText = (text: string | undefined, search = '') =>
  (text ?? '').toLowerCase().includes(search.trim().toLowerCase());

export function formatValue(value: unknown): string {
  if (typeof value === 'boolean') return value ? 'Yes' : 'No';
  return typeof value === 'string' ? value : value == null ? 'None' : JSON.stringify(value);
}

export const formatPins = ({ projects, datasets }: Pins) =>
  [...Object.entries(projects), ...Object.entries(datasets)].map(([name, version]) => `${name} v${version}`).join(', ');
