import { foldedName } from '../../core/columns/folded-name.ts';
import { marksOfTable } from './decimal-marks.ts';
import { asNumber, type ColumnLesson, type Lessons } from './lessons.ts';
import { verdictOf, widens } from './verdict.ts';

/** Examples are the earliest; what either has proved holds for both. */
function joinLesson(earlier: ColumnLesson, later: ColumnLesson): ColumnLesson {
  const found = (lesson: ColumnLesson) => Object.fromEntries(Object.entries(lesson).filter(([, value]) => value));
  return {
    ...earlier,
    ...found(later),
    ...found(earlier),
    readings: earlier.readings & later.readings,
    whole: Math.max(earlier.whole ?? 0, later.whole ?? 0),
    scale: Math.max(earlier.scale ?? 0, later.scale ?? 0),
    missingCount: (earlier.missingCount ?? 0) + (later.missingCount ?? 0),
  };
}

/**
 * What several readers, each with some of an import's files, have learnt together. Undefined if one of them typed its
 * rows in a way that the others' cells prove wrong.
 */
export function joinLessons(learnt: Lessons[]): Lessons | undefined {
  const all = learnt.flatMap(({ columns }) => columns);
  // One reader would have kept to the sheet or record path of its first file.
  const read = learnt.filter(({ memory }) => memory?.format);
  const places = read.map(({ memory }) => JSON.stringify([memory!.guesses?.sheet, memory!.guesses?.recordPath]));
  if (new Set(places).size > 1) return undefined;
  // What is known of a decimal mark holds for one separator, so it cannot be joined across several.
  const numbers = all.filter(({ filled, readings }) => filled && readings & asNumber);
  const aside = numbers.flatMap(({ bySeparator = {} }) => Object.values(bySeparator));
  if (new Set(numbers.map(({ separator }) => separator)).size > 1) return undefined;
  if (aside.some(({ readings, dotted, commaed }) => readings !== asNumber || dotted || commaed)) return undefined;
  const joined = new Map<string, ColumnLesson>();
  for (const lesson of all) {
    const earlier = joined.get(lesson.name);
    // One reader would have gone on in the day order that a file changed to.
    if (earlier?.habit && lesson.habit && earlier.habit !== lesson.habit) return undefined;
    joined.set(lesson.name, earlier ? joinLesson(earlier, lesson) : lesson);
  }
  // One reader would have carried a lesson over to the same heading in another letter case.
  if (new Set([...joined.keys()].map(foldedName)).size < joined.size) return undefined;
  const marks = marksOfTable(joined.values());
  if (all.some(({ name, given }) => given && !widens(given, verdictOf(joined.get(name)!, marks)))) return undefined;
  return { ...(read.at(-1) ?? learnt[0]), columns: [...joined.values()], stale: false };
}
