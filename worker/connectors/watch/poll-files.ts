import type { DayRange } from '../../../core/model/date-range.ts';
import { unfinishedFileReadiness } from '../../../core/model/default-readiness.ts';
import { durationMs } from '../../../core/model/duration.ts';
import type { Readiness } from '../../../core/model/event.ts';
import type { FileConnector, FileEntry } from '../connector.ts';
import { fileName, parentFolder } from '../file-path.ts';
import { type FoundFile, findFiles } from '../find-files.ts';
import { type DigestContext, whyDeliveryIsIncomplete } from './adobe-delivery.ts';

/** What one poll of a connection stores for the next. */
export type PollState = {
  /** A path, its etag, and when that etag was first seen, or 0 once the file has been handled. */
  files: [path: string, etag: string, since: number][];
  /** The MD5 digests computed so far, each under the key "PATH ETAG". */
  digests: [string, string][];
  /** Where the next poll continues among the older files, when too many are waiting to check them all. */
  nextOlder?: number;
};

export interface PollResult {
  ready: FoundFile[];
  state: PollState;
  /** Why the first file that exists but is not ready has to wait. */
  notReadyReason?: string;
  /** Set when another poll after this delay may find more, whatever the usual interval. */
  againInMs?: number;
}

export interface PollRequest {
  path: string;
  range?: DayRange;
  /** How to tell that a file is complete, such as by a marker file or by being unchanged for a while. */
  readiness?: Readiness;
  previous?: PollState;
  /** Whether to treat a file that is seen for the first time as already handled. */
  isHandled?(file: FileEntry): boolean;
  maxReady: number;
  heartbeat(): Promise<void>;
}

const digestBytesPerPoll = 2 ** 31;
/** The most files whose readiness one poll checks. Half are the newest files, and half rotate through the rest. */
const maxChecks = 1000;

function markerPath(path: string, template: string) {
  const name = fileName(path);
  const stem = name.replace(/(?<=.)\.[^.]*$/, '');
  return parentFolder(path) + template.replace(/\{(name|stem)\}/g, (_, part) => (part === 'name' ? name : stem));
}

/** Lists the files that match, and returns those that have become ready and were not yet handled. */
export async function pollFiles(files: FileConnector, request: PollRequest): Promise<PollResult> {
  const defaultReadiness: Readiness = files.showsUnfinished ? unfinishedFileReadiness : { type: 'at-once' };
  const { readiness = defaultReadiness, previous, heartbeat } = request;
  let found = await findFiles(files, request.path, request.range);
  const now = Date.now();
  if (readiness.type === 'marker') {
    const markers = new Set(found.map(({ path }) => markerPath(path, readiness.name)));
    found = found.filter(({ path }) => !markers.has(path));
  }
  if (readiness.type === 'adobe') found = found.filter(({ path }) => /\.(?:txt|fin)$/.test(path));

  const earlier = new Map(previous?.files.map(([path, etag, since]) => [`${etag} ${path}`, since]));
  const since = new Map(
    found.map((file) => [file, earlier.get(`${file.etag} ${file.path}`) ?? (request.isHandled?.(file) ? 0 : now)]),
  );
  const digests: DigestContext = { known: new Map(previous?.digests), bytesLeft: digestBytesPerPoll, heartbeat };
  const markers = new Map<string, FileEntry | undefined>();
  const result: Omit<PollResult, 'state'> = { ready: [] };
  const pollAgainIn = (ms: number) => {
    result.againInMs = Math.min(result.againInMs ?? ms, ms);
  };

  async function whyNotReady(file: FileEntry): Promise<string | undefined> {
    if (readiness.type === 'adobe') return whyDeliveryIsIncomplete(files, file, digests);
    if (readiness.type === 'stable') {
      const left = since.get(file)! + durationMs(readiness.for) - now;
      if (left <= 0) return undefined;
      pollAgainIn(left);
      return `"${file.path}" has not been unchanged for ${readiness.for} yet.`;
    }
    if (readiness.type === 'at-once') return undefined;
    const path = markerPath(file.path, readiness.name);
    if (!markers.has(path)) markers.set(path, await files.stat(path));
    const marker = markers.get(path);
    // A marker older than the file belongs to an earlier delivery. Some stores round times down to the second.
    const markedAt = marker?.modifiedAt ?? Number.POSITIVE_INFINITY;
    const isStale = markedAt + (markedAt % 1000 === 0 ? 999 : 0) < (file.modifiedAt ?? 0);
    return marker && !isStale ? undefined : `"${file.path}" waits for its marker, "${path}".`;
  }

  let nextOlder: number | undefined;
  const unhandled = found.filter((file) => since.get(file) !== 0);
  if (unhandled.length > maxChecks && ['marker', 'adobe'].includes(readiness.type)) {
    const older = unhandled.sort((a, b) => since.get(b)! - since.get(a)!).splice(maxChecks / 2);
    const start = (previous?.nextOlder ?? 0) % older.length;
    unhandled.push(...[...older.slice(start), ...older.slice(0, start)].slice(0, maxChecks / 2));
    nextOlder = start + maxChecks / 2;
  }
  for (const file of unhandled) {
    if (result.ready.length === request.maxReady) break;
    const notReadyReason = await whyNotReady(file);
    result.notReadyReason ??= notReadyReason;
    if (notReadyReason) continue;
    result.ready.push(file);
    since.set(file, 0);
  }
  if (result.ready.length === request.maxReady || digests.bytesLeft <= 0) pollAgainIn(1);
  return {
    ...result,
    state: {
      files: found.map((file) => [file.path, file.etag, since.get(file)!]),
      digests: result.notReadyReason ? [...digests.known].slice(-maxChecks) : [],
      nextOlder,
    },
  };
}
