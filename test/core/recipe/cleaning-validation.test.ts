import { expect, test } from 'vitest';
import { describeIssue } from '../../../core/fault.ts';
import { parse } from '../../../core/model/parse.ts';
import { project } from '../../../core/model/project.ts';
import { checkPublish } from '../../../core/recipe/check-publish.ts';
import { checkRecipe } from '../../../core/recipe/check-recipe.ts';
import { schemaOf } from '../../support/library.ts';

const schema = schemaOf('name city n:integer day:date');
const parseProject = (steps) => parse(project, { base: 'base', steps: [steps].flat() });
const fuzzy = { type: 'lookup', dataset: 'other', match: 'fuzzy' };
const rowCount = { type: 'checks', checks: [{ rowCountWithin: 0.1 }] };

// biome-ignore format: a table
const invalid = [
  [{ type: 'rename', columns: { nmae: 'x' } }, '.columns.nmae: There is no column named "nmae". Did you mean "name"?'],
  [{ type: 'rename', columns: { name: 'city' } }, '.columns.name: There would be two columns named "city".'],
  [{ type: 'reorder', columns: ['n'], after: 'x' }, '.after: There is no column named "x".'],
  [{ type: 'drop', columns: ['name', 'city', 'n', 'day'] }, '.columns: At least one column must stay.'],
  [{ type: 'duplicate', column: 'n', as: 'day' }, '.as: There would be two columns named "day".'],
  [{ type: 'retype', columns: ['name', 'day'], to: 'integer' }, '.columns[1]: "day" is of type date, which does not convert'],
  [{ type: 'retype', columns: ['name'], to: 'decimal' }, '.scale: Say how many digits'],
  [{ type: 'retype', columns: ['name', 'city'], to: 'date', format: 'yyyy-jj' }, '.format: '],
  [{ type: 'trim', columns: ['name', 'n'] }, '.columns[1]: This step works on text'],
  [{ type: 'change-case', columns: ['x'], to: 'upper' }, '.columns[0]: There is no column'],
  [{ type: 'replace', match: 'pattern', find: '(', with: '' }, '.find: "(" is not a valid pattern'],
  [{ type: 'replace', match: 'pattern', find: '(a)', with: '$$5 $2' }, '.with: The pattern has no group 2.'],
  [{ type: 'replace', find: 'a', with: null }, '.with: Only a match of the whole cell'],
  [{ type: 'replace', match: 'cell', columns: ['n'], find: 'NA', with: null }, '.find: "NA" does not fit "n"'],
  [{ type: 'fill', columns: ['day'], value: '2027-02-30' }, '.value: "2027-02-30" does not fit "day"'],
  [{ type: 'fill', columns: ['day'] }, ': Give a direction or a value.'],
  [{ type: 'fill', columns: ['day'], direction: 'up', by: ['x'] }, '.by[0]: There is no column'],
  [{ type: 'split', column: 'n', separator: ',', into: 'rows' }, '.column: This step works on text'],
  [{ type: 'split', column: 'name', separator: ',', into: ['a', 'city'] }, '.into[1]: There would be two columns'],
  [{ type: 'split', column: 'name', lengths: [1, 2], into: ['a', 'b'] }, '.into: These lengths make 3 parts'],
  [{ type: 'sample', first: 1, share: 0.5 }, ': Give one of'],
  [{ type: 'row-number', column: 'n' }, '.column: There would be two columns'],
  [{ type: 'unpivot', keep: ['name'] }, '.nameColumn: There would be two columns named "name".'],
  [{ type: 'unpivot', keep: ['x'] }, '.keep[0]: There is no column'],
  [{ type: 'pivot', column: 'x', aggregates: { n: 'count()' } }, '.column: There is no column'],
  [{ type: 'pivot', column: 'city', aggregates: { s: '1 + sum(name)' } }, '.aggregates.s at character 9: sum() needs numbers'],
  [{ type: 'pivot', column: 'n', aggregates: { s: 'count()' }, values: [1, 'a'] }, '.values[1]: "a" does not fit "n"'],
  [{ type: 'cluster', column: 'name', merges: { a: 'b', b: 'a' } }, '.merges.a: The merges lead from "a" back to it.'],
  [{ type: 'checks', checks: [{ unique: ['n'] }, { expression: 'n > m' }] }, '.checks[1].expression at character 5: '],
  [[rowCount, { type: 'filter', keep: 'n > 1' }], '.checks: A check of the row count must come right before a lens, or right after one.'],
  [{ ...fuzzy, on: { n: 'n' } }, '.on.n: A fuzzy key must be text'],
  [{ ...fuzzy, on: { name: 'name', city: 'city' } }, '.fuzzyKey: Name the one column'],
  [{ ...fuzzy, match: 'loose', on: { name: 'name' }, similarity: 0.9 }, '.similarity: This goes only with'],
];

test.each(invalid)('%j is rejected on save, at its place', (steps, words) => {
  expect(checkRecipe(parseProject(steps), () => schema).issues.map(describeIssue)).toEqual([
    expect.stringContaining(`steps[0]${words}`),
  ]);
});

test('a dataset that does not exist yet hides no issue of the step itself, and makes none', () => {
  for (const [steps] of invalid) {
    const known = checkRecipe(parseProject(steps), () => schema).issues;
    expect(known).toEqual(expect.arrayContaining(checkRecipe(parseProject(steps), () => undefined).issues));
  }
});

test('a row count check is rejected for a dataset that keeps earlier rows', () => {
  const issueTexts = (rules) =>
    checkPublish(
      { type: 'publish', project: 'p', lenses: [{ lens: 'a', dataset: 'out', ...rules }] },
      parseProject([rowCount, { type: 'lens', name: 'a' }]),
      () => schema,
    );
  expect(issueTexts({})).toEqual([]);
  expect(issueTexts({ write: 'upsert', identifiers: ['n'] })[0].message).toContain('replaces all rows');
});
