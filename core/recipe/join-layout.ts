import { z } from 'zod';
import { nonBlankType, withName } from '../columns/blank.ts';
import { commonCellType } from '../columns/cast.ts';
import type { CellType, Field, Schema } from '../columns/column.ts';
import { name } from '../model/name.ts';
import { byColumn, columnName, columnNames } from './step-rule.ts';
import type { StepScope } from './step-scope.ts';

/** The fields that the `lookup` and `join` steps share. */
export const joinFields = z.object({
  dataset: name,
  /** Maps each key column of the input to the column of the other dataset that must equal it. */
  on: byColumn(columnName),
  /** `loose` compares text without case, spaces and punctuation; `fuzzy` then takes the most similar key. */
  match: z.enum(['exact', 'loose', 'fuzzy']).optional(),
  /** The minimum similarity of fuzzy keys: 1 - edit distance / length of the longer key. */
  similarity: z.number().min(0.5).max(1).optional(),
  /** Which of several key columns is matched fuzzily. The others are matched loosely. */
  fuzzyKey: columnName.optional(),
  /** The other dataset's columns to add. The default is every column except its keys. */
  columns: columnNames.optional(),
  /** A prefix for the name of every added column. */
  prefix: z.string().max(100).optional(),
});

export type JoinFields = Omit<z.infer<typeof joinFields>, 'on'> & {
  on?: Record<string, string>;
  kind?: 'inner' | 'left' | 'right' | 'full' | 'cross';
};

export interface JoinLayout {
  /** The pairs of key columns. `type` is the type in which the two sides are compared. */
  keys: { left: string; right: string; type: CellType; isFuzzy?: boolean }[];
  /** The other dataset's columns that are added, and the fields that they become. */
  brought: { from: string; field: Field }[];
  schema: Schema;
}

export const keepsUnmatchedRight = ({ kind }: JoinFields) => kind === 'right' || kind === 'full';

function findFuzzyKey(step: JoinFields, scope: StepScope): string | undefined {
  const names = Object.keys(step.on ?? {});
  if (step.match !== 'fuzzy') {
    const unused = (['similarity', 'fuzzyKey'] as const).find((field) => step[field] !== undefined);
    return unused && scope.issue([unused], 'This goes only with a match on the most similar key (`match: fuzzy`).');
  }
  const { fuzzyKey = names.length === 1 ? names[0] : undefined } = step;
  if (fuzzyKey !== undefined && names.includes(fuzzyKey)) return fuzzyKey;
  return scope.issue(['fuzzyKey'], 'Name the one column among the keys (`on`) that may be misspelled.');
}

function resolveKeys(step: JoinFields, scope: StepScope, other: Schema | undefined): JoinLayout['keys'] | undefined {
  const pairs = Object.entries(step.on ?? {});
  if (step.kind === 'cross' && pairs.length > 0) return scope.issue(['on'], 'A cross join has no keys.');
  if (step.kind !== 'cross' && pairs.length === 0) return scope.issue(['on'], 'Name at least one pair of key columns.');
  const keys = pairs.map(([left, right]) => {
    const ours = scope.column(left, ['on', left]);
    const theirs = scope.columnOf(other, right, ['on', left], step.dataset);
    if (!ours || !theirs) return undefined;
    // A code is text in a file where one value has a letter or a leading zero, and an integer in the next file.
    const isCode = [ours.type, theirs.type].toSorted().join() === 'integer,text';
    const type =
      nonBlankType(ours, theirs) ?? commonCellType(ours, theirs) ?? (isCode ? { type: 'text' as const } : undefined);
    if (type) return { left, right, type };
    const clash = `"${left}" is ${ours.type}, but "${right}" in "${step.dataset}" is ${theirs.type}.`;
    return scope.issue(['on', left], `${clash} Change one of them to the other's type.`);
  });
  const fuzzyKey = findFuzzyKey(step, scope);
  if (!keys.every((key) => key !== undefined)) return undefined;
  return keys.map((key) => {
    if (key.left !== fuzzyKey) return key;
    if (key.type.type !== 'text') scope.issue(['on', key.left], `A fuzzy key must be text, not ${key.type.type}.`);
    return { ...key, isFuzzy: true };
  });
}

export function joinLayout(step: JoinFields, scope: StepScope): JoinLayout | undefined {
  const other = scope.dataset(step.dataset);
  const keys = resolveKeys(step, scope, other);
  const rightKeys = Object.values(step.on ?? {});
  const chosen = step.columns
    ? step.columns.map((column, at) => scope.columnOf(other, column, ['columns', at], step.dataset))
    : other?.filter((field) => !rightKeys.includes(field.name));
  if (!scope.input || !keys || !chosen?.every((field) => field !== undefined)) return undefined;

  const taken = new Set(scope.input.map((field) => field.name));
  const brought = chosen.map((field) => {
    const preferred = (step.prefix ?? '') + field.name;
    let free = taken.has(preferred) ? `${step.dataset}_${preferred}` : preferred;
    for (let copy = 2; taken.has(free); copy++) free = `${step.dataset}_${preferred}_${copy}`;
    taken.add(free);
    return { from: field.name, field: withName(field, free) };
  });
  // Unmatched right rows put their key in the left key column, so that column takes the keys' common type.
  const kept = scope.input.map((field) => {
    const key = keepsUnmatchedRight(step) && keys.find(({ left }) => left === field.name);
    return key ? { name: field.name, ...key.type } : field;
  });
  return { keys, brought, schema: [...kept, ...brought.map(({ field }) => field)] };
}
