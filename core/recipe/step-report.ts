import { pluralize } from '../pluralize.ts';

/** The counts, examples and warnings that one step of a project produced in a run. */
export type StepReport = {
  /** Counts by name, such as `matched`, `unmatched` or `failedCells`. */
  counts: Record<string, number>;
  /** A few of the cells that failed. */
  examples: string[];
  warnings: string[];
  /** Only in a preview: the values that cannot be converted, and would stop a publish. */
  unconverted?: { count: number; examples: string[] };
};

const maxExamples = 5;

export const emptyReport = (): StepReport => ({ counts: {}, examples: [], warnings: [] });

export function addCount({ counts }: StepReport, name: string, count: number) {
  counts[name] = (counts[name] ?? 0) + count;
}

export function addExample({ examples }: Pick<StepReport, 'examples'>, example: string) {
  if (examples.length < maxExamples && !examples.includes(example)) examples.push(example);
}

/** Records a cell that became null. `example` is called only for the first `maxExamples` failures. */
export function addFailure(report: StepReport, example: () => string) {
  addCount(report, 'failedCells', 1);
  if (report.counts.failedCells! <= maxExamples) addExample(report, example());
}

export function addReport(report: StepReport, more: StepReport) {
  for (const [name, count] of Object.entries(more.counts)) addCount(report, name, count);
  for (const example of more.examples) addExample(report, example);
}

/** The counts and examples that were added after `before` was copied. */
export const reportSince = (before: StepReport, { counts, examples }: StepReport): StepReport => ({
  counts: Object.fromEntries(Object.entries(counts).map(([name, count]) => [name, count - (before.counts[name] ?? 0)])),
  examples: examples.slice(before.examples.length),
  warnings: [],
});

/** Prefixes the counts of rows that failed checks. Unlike warnings, counts from separately cached results add up. */
const failedCheckPrefix = 'failed: ';

export const addFailedRows = (report: StepReport, rule: string, count: number) =>
  addCount(report, failedCheckPrefix + rule, count);

export const describeUnconverted = ({ count, examples }: NonNullable<StepReport['unconverted']>) =>
  `${pluralize(count, 'value')} cannot be converted: ${examples.join('; ')}`;

/** The report in sentences, for a log or a page. */
export function describeReport(report: StepReport): { notes: string[]; warnings: string[] } {
  const { counts, warnings, unconverted } = report;
  const examples = report.examples.filter((example) => !unconverted?.examples.includes(example));
  const { matched = 0, unmatched = 0, unmatchedRight, repeatedKeys, duplicates, failedCells, nearMatches } = counts;
  const { tiedMatches, turnedToText, unlistedGroups } = counts;
  const notes = [
    matched + unmatched > 0 && `${pluralize(matched, 'row')} matched and ${unmatched.toLocaleString('en')} did not.`,
    nearMatches && `${pluralize(nearMatches, 'row')} matched a key that is only similar.`,
    unmatchedRight && `${pluralize(unmatchedRight, 'row')} of the other dataset matched none here.`,
    repeatedKeys && `The other dataset has several rows for ${pluralize(repeatedKeys, 'key')}.`,
    duplicates && `${pluralize(duplicates, 'duplicate row')} removed.`,
  ];
  const guesses = [
    tiedMatches && `${pluralize(tiedMatches, 'row')} matched the earliest of several keys that are equally similar.`,
    turnedToText && `${pluralize(turnedToText, 'value')} became text, to share a column with values of another type.`,
  ];
  const failures = Object.entries(counts)
    .filter(([name, count]) => name.startsWith(failedCheckPrefix) && count > 0)
    .map(
      ([name, count]) => `${pluralize(count, 'row')} failed the check that ${name.slice(failedCheckPrefix.length)}.`,
    );
  if (unlistedGroups)
    failures.push(
      `${pluralize(unlistedGroups, 'group')} had a value that is not among the listed values, and got no cell.`,
    );
  const nulled = (failedCells ?? 0) - (unconverted?.count ?? 0);
  if (nulled > 0) failures.push(`${pluralize(nulled, 'cell')} became null.`);
  if (failures.length > 0 && examples.length > 0)
    failures.push(`${failures.pop()} For example: ${examples.join('; ')}`);
  if (unconverted) failures.unshift(`${describeUnconverted(unconverted)}. This stops a publish.`);
  return {
    notes: notes.filter((note) => typeof note === 'string'),
    warnings: [...failures, ...guesses.filter((guess) => typeof guess === 'string'), ...warnings],
  };
}
