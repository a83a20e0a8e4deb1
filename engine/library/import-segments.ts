import type { ParseOptions } from '../../core/model/parse-options.ts';
import { joinLessons } from '../typing/join-lessons.ts';
import type { Lessons } from '../typing/lessons.ts';
import { type FilesRead, finishImport, type ImportResult } from './import-files.ts';
import { joinLoads } from './join-loads.ts';
import type { Load, LoadState } from './load.ts';
import type { WriteContext } from './write-context.ts';

/** Some of an import's files, read into parts that nothing refers to yet. */
export type FileSegment = { state: LoadState; lessons: Lessons; guesses: ParseOptions; fileCount: number };

export const fileSegmentOf = async ({ writer, lessons, guesses, fileCount }: FilesRead): Promise<FileSegment> => ({
  lessons,
  guesses,
  fileCount,
  state: await writer.handOver(),
});

/** What one import of all the files would have given. Undefined if the segments disagree about the columns. */
export async function joinFileSegments(
  context: WriteContext,
  load: Load,
  segments: FileSegment[],
): Promise<ImportResult | undefined> {
  const lessons = joinLessons(segments.map((segment) => segment.lessons));
  const writer =
    lessons &&
    (await joinLoads(
      context,
      load,
      segments.map(({ state }) => state),
    ));
  if (!writer) return undefined;
  const guesses = segments.findLast(({ fileCount }) => fileCount > 0)?.guesses ?? {};
  return finishImport({
    writer,
    lessons,
    guesses,
    fileCount: segments.reduce((sum, { fileCount }) => sum + fileCount, 0),
  });
}
