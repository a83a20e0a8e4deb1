import { z } from 'zod';
import { name } from './name.ts';

/** The occasions on which a job can send notifications. */
export const jobAlertKinds = ['errors', 'success', 'recovery', 'deadline', 'chain', 'approval'] as const;
export type JobAlertKind = (typeof jobAlertKinds)[number];
export type AlertKind = JobAlertKind | 'usage';

const recipient = z.strictObject({
  email: z.email('This is not an email address.').max(254).optional(),
  /** A connection of the type slack, teams or webhook, which keeps the URL and the signing secret out of the job. */
  connection: name.optional(),
});
export type Recipient = z.infer<typeof recipient>;

function checkRecipients(list: (Recipient & { on?: string })[], context: z.RefinementCtx) {
  const seen = new Set<string>();
  for (const [at, { on, email, connection }] of list.entries()) {
    const issue = (path: string[], message: string) =>
      context.addIssue({ code: 'custom', path: [at, ...path], message });
    const key = JSON.stringify([on, email?.toLowerCase(), connection]);
    if ((email === undefined) === (connection === undefined)) issue([], 'Give either an email or a connection.');
    else if (seen.has(key))
      issue([email ? 'email' : 'connection'], `"${email ?? connection}" is already listed${on ? ` for ${on}` : ''}.`);
    seen.add(key);
  }
}

const notification = z.strictObject({ on: z.enum(jobAlertKinds), ...recipient.shape });
export type Notification = z.infer<typeof notification>;
export const notifications = z.array(notification).max(100).superRefine(checkRecipients);

/** If `recipients` is unset, the warning goes to the workspace's owners and admins. */
export const usageNotifications = z.strictObject({
  recipients: z.array(recipient).max(100).superRefine(checkRecipients).optional(),
});
export type UsageNotifications = z.infer<typeof usageNotifications>;

/** If no recipient is listed for a deadline, chain or approval alert, it goes to the recipients for errors. */
export function recipientsFor(kind: JobAlertKind, listed: Notification[]): Recipient[] {
  const usesErrorRecipients = ['deadline', 'chain', 'approval'].includes(kind) && !listed.some(({ on }) => on === kind);
  return listed.filter(({ on }) => on === (usesErrorRecipients ? 'errors' : kind));
}

/** A notice about a job or about usage, which is shown in the portal and may be sent to recipients. */
export interface Alert {
  id: string;
  kind: AlertKind;
  /** A usage warning has no job. */
  job?: string;
  runId?: string;
  /** For a request for approval: the labels of the steps that began to wait. */
  steps?: string[];
  message: string;
  at: number;
}
