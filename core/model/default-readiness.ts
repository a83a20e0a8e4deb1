import type { Readiness } from './event.ts';

/** The default for a connection that shows a file while it is being written, as SFTP does. */
export const unfinishedFileReadiness: Readiness = { type: 'stable', for: '5s' };
