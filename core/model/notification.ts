import { z } from 'zod';

export const alertKinds = ['errors', 'success', 'recovery', 'deadline', 'chain'] as const;
export type AlertKind = (typeof alertKinds)[number];

export const notification = z.strictObject({ on: z.enum(alertKinds), email: z.email() });
export type Notification = z.infer<typeof notification>;

/** Something that happened to a job and that people may want to hear of. */
export interface Alert {
  id: string;
  kind: AlertKind;
  job: string;
  runId?: string;
  message: string;
  at: number;
}
