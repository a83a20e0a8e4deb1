import type { VersionContent } from '../model/version.ts';
import type { CellType } from './cast.ts';
import type { Field, Schema } from './column.ts';

// A column without any value is text only for want of evidence, so it must not decide the type of one that it meets.

/** The mark is not enumerable: it stays with a field that steps pass on as it is, and no copy of that field has it. */
const marked = (field: Field): Field => Object.defineProperty({ ...field }, 'isBlank', { value: true });

export const isBlank = (field: Field) => Object.hasOwn(field, 'isBlank');

export const withName = (field: Field, name: string): Field =>
  isBlank(field) ? marked({ ...field, name }) : { ...field, name };

/** A version's columns as a project sees them. */
export function inputSchemaOf({ columns, blankColumns }: Pick<VersionContent, 'columns' | 'blankColumns'>): Schema {
  const blank = new Set(blankColumns);
  return columns.map((field) => (blank.has(field.name) ? marked(field) : field));
}

/** The type of one of two fields, if the other is blank. */
export function typeBesideBlank(a: Field, b: Field): CellType | undefined {
  if (!isBlank(a) && !isBlank(b)) return undefined;
  const { name: _, ...type } = isBlank(a) ? b : a;
  return type;
}
