/**
 * The page of the guide for each section of the portal, by the first part of its path. `section:topic` is one of the
 * section's tabs, or something else that its page is about at the moment.
 */
export const guidePages: Record<string, string> = {
  schedules: 'schedule-a-job',
  jobs: 'schedule-a-job',
  'jobs:settings': 'test-and-deploy',
  'jobs:versions': 'compare-and-restore',
  'new-job': 'keep-data-up-to-date',
  'new-job:project': 'publish-and-export',
  workflows: 'build-a-workflow',
  runs: 'fix-a-failed-run',
  'runs:approval': 'ask-for-approval',
  alerts: 'get-notified',
  library: 'upload-a-file',
  'library:versions': 'compare-and-restore',
  projects: 'clean-data',
  'projects:versions': 'compare-and-restore',
  files: 'run-when-a-file-arrives',
  'files:exports': 'publish-and-export',
  connections: 'connect-a-source',
  events: 'run-when-a-file-arrives',
  settings: 'look-after-the-workspace',
  'settings:members': 'invite-colleagues',
  'settings:service-accounts': 'invite-colleagues',
  'settings:keys': 'invite-colleagues',
  'settings:calendars': 'schedule-a-job',
};

export function guidePageFor(pathname: string, topic?: string) {
  const key = [`${pathname.split('/')[1]}:${topic}`, pathname.split('/')[1]!].find((each) =>
    Object.hasOwn(guidePages, each),
  );
  return `/docs/guide/${key ? guidePages[key] : 'find-your-way'}`;
}
