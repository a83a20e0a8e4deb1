import { expect, it } from 'vitest';
import { exportName, exportTarget } from '../../../core/model/export.ts';
import { parse } from '../../../core/model/parse.ts';
import { importStep } from '../../../core/workflow/steps/import.ts';

const startedAt = Date.parse('2027-01-03T07:00:05.012Z');

it.each([
  [{ path: 'out/sales.csv' }, 'out/sales_20270103_070005_012.csv'],
  [{ path: 'v1.2/sales.eu.csv.gz' }, 'v1.2/sales.eu_20270103_070005_012.csv.gz'],
  [{ path: 'v1.2/sales' }, 'v1.2/sales_20270103_070005_012'],
  [{ table: 'mart.sales' }, 'mart.sales_20270103_070005_012'],
  [{ table: 'mart."a.b"' }, 'mart."a.b_20270103_070005_012"'],
])('a unique name has the start time before the extension or after the table: %j', (target, name) => {
  expect(exportName({ ...target, uniqueName: true }, startedAt)).toBe(name);
});

it.each([
  [exportTarget, { connection: 'exports' }, /path: Give either/],
  [exportTarget, { connection: 'exports', path: 'a/../b.csv' }, /path: A path cannot have/],
  [exportTarget, { connection: 'db', table: 't', separator: ';' }, /separator: .* only to an export to a file/],
  [
    exportTarget,
    { connection: 'exports', path: 'a.csv', write: 'insert-all' },
    /write: .* only to an export to a table/,
  ],
  [importStep, { type: 'import', dataset: 'a', write: 'upsert' }, /identifiers: The strategy upsert needs identifiers/],
  [importStep, { type: 'import', dataset: 'a', identifiers: ['id'] }, /write: Say what to do/],
])('a setting that could have no effect is rejected: %#', (schema, definition, message) => {
  expect(() => parse(schema, definition)).toThrow(message);
});
