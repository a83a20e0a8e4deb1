import type { Job } from './job.ts';
import type { Notification } from './notification.ts';

// A job may spell an address in any letter case. A member's name is always in lower case.

/** The owner of a job that this member or service account creates in the portal. Only a member's name has an "@". */
export const ownerFor = (creator: string | undefined) => (creator?.includes('@') ? creator : undefined);

/** A recipient may be listed once for each occasion, so an entry that `to` already has is dropped. */
function redirect(notifications: Notification[], from: string, to: string) {
  const isListed = (on: Notification['on']) =>
    notifications.some((each) => each.on === on && each.email?.toLowerCase() === to);
  return notifications.flatMap((each) =>
    each.email?.toLowerCase() !== from ? each : isListed(each.on) ? [] : { ...each, email: to },
  );
}

export const handedOver = (job: Job, from: string, to: string): Job => ({
  ...job,
  ...(job.owner?.toLowerCase() === from && { owner: to }),
  ...(job.notifications && { notifications: redirect(job.notifications, from, to) }),
});

/**
 * Returns an older version as it is restored. If a person owns the live job, they keep it. They also get the former
 * owner's emails, unless the live job still sends some to the former owner.
 */
export function withLiveOwner(older: Job, live: Job, mayBeMailed = (_email: string) => true): Job {
  const [from, to] = [older.owner?.toLowerCase(), ownerFor(live.owner)?.toLowerCase()];
  if (!to || from === to) return older;
  const isStillMailed = live.notifications?.some(({ email }) => email?.toLowerCase() === from);
  return { ...(from && !isStillMailed && mayBeMailed(to) ? handedOver(older, from, to) : older), owner: live.owner };
}
