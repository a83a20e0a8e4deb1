import type { Answer } from '../../core/api/answers.ts';

// Short names for the answers that many pages use.

export type Tenant = Answer<'Tenant'>;
export type UsageWindow = Forecast['daily'];
export type Forecast = Answer<'Forecast'>;

export type JobSummary = Answer<'JobSummary'>;
export type Pins = JobStatus['pins'];
export type JobStatus = Answer<'JobStatus'>;
export type Snapshot = Answer<'Snapshot'>;
export type ProjectSummary = Answer<'ProjectSummary'>;
export interface Listed<Definition> {
  name: string;
  updatedAt?: string;
  definition: Definition;
}

export type Rows = Pick<Answer<'Rows'>, 'columns' | 'rows'>;
export type SchedulePreview = Answer<'SchedulePreview'>;
