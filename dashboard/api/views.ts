import type { JsonCell } from '../../core/columns/cell.ts';
import type { Schema } from '../../core/columns/column.ts';
import type { Job, JobType } from '../../core/model/job.ts';
import type { Deactivation, Guardrails, Limits } from '../../core/model/tenant.ts';
import type { Period } from '../../core/runs/guardrails.ts';
import type { RunState } from '../../core/runs/run.ts';
import type { Cause } from '../../core/workflow/state.ts';

// What the API answers, where core has no type for it.

export interface Tenant {
  id: string;
  name: string;
  timeZone: string;
  guardrails: Guardrails;
  limits?: Limits;
  slots: number;
  active: boolean;
  deactivation?: Deactivation;
}

export interface UsageWindow {
  used: number;
  limit: number | null;
  resetsAt: string;
  expected: number;
  overLimitAt?: string;
}
export type Forecast = Record<Period, UsageWindow> & { isComplete: boolean };

export interface JobSummary {
  name: string;
  type: JobType;
  description?: string;
  owner?: string;
  version: number;
  active: boolean;
  deactivation?: Deactivation;
  triggerCount: number;
  firstTrigger?: string;
  nextRunAt?: string;
  lastState?: RunState;
  lastFinishedAt?: string;
  liveRun?: { id: string; state: 'running' | 'queued' };
  /** Newest first. */
  recentRuns: { id: string; state: RunState }[];
}

export interface Pins {
  projects: Record<string, number>;
  datasets: Record<string, number>;
}

export interface JobStatus extends JobSummary {
  why: Cause[];
  pins: Pins;
  triggers: { position: number; text: string; active: boolean; deactivation?: Deactivation; nextAt?: string }[];
}

export interface Snapshot {
  version: number;
  definition: Job;
  pins: Pins;
  timeZone?: string;
}

export interface ProjectSummary {
  name: string;
  version: number;
  base: string;
  description?: string;
  stepCount: number;
}

export interface Listed<Definition> {
  name: string;
  updatedAt?: string;
  definition: Definition;
}

export interface Rows {
  columns: Schema;
  rows: JsonCell[][];
}

export interface SchedulePreview {
  next: string[];
  text: string;
}
