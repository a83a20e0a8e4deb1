import { RE2JS } from 're2js';
import { z } from 'zod';
import type { Field } from '../../columns/column.ts';
import { failureMessage } from '../../expression/failure.ts';
import { compileRegex } from '../../expression/functions/patterns.ts';
import type { Node } from '../../expression/tree.ts';
import { mapColumnList } from '../column-mapper.ts';
import {
  allOrNone,
  call,
  constantFor,
  type Deriver,
  derive,
  derivedOutput,
  literal,
  reference,
  textFields,
} from '../derived-columns.ts';
import { cellValue, columnNames, onError, stepRule, stepSchema } from '../step-rule.ts';
import type { StepScope } from '../step-scope.ts';

const definition = stepSchema('replace', {
  columns: columnNames.min(1).optional(),
  find: cellValue,
  with: cellValue.nullable(),
  /** `find` matches `part` of a text (the default), a whole `cell`, or a regex `pattern` with groups such as `$1`. */
  match: z.enum(['part', 'cell', 'pattern']).optional(),
  ignoreCase: z.boolean().optional(),
  onError,
});
type Replace = z.infer<typeof definition>;

function replaceWholeCell(step: Replace, field: Field, scope: StepScope): Node | undefined {
  const value = reference(field.name);
  const found = constantFor(field, step.find, scope, ['find'])?.tree;
  const substitute = step.with === null ? literal(null) : constantFor(field, step.with, scope, ['with'])?.tree;
  if (!found || !substitute) return undefined;
  const foldCase = (side: Node) => (step.ignoreCase && field.type === 'text' ? call('lower', side) : side);
  return call('if', call('=', foldCase(value), foldCase(found)), substitute, value);
}

function replaceInText({ match, ignoreCase, ...step }: Replace, { name }: Field): Node {
  const [find, substitute] = [String(step.find), String(step.with)];
  if (match !== 'pattern' && !ignoreCase) return call('replace', reference(name), literal(find), literal(substitute));
  const pattern = (ignoreCase ? '(?i)' : '') + (match === 'pattern' ? find : RE2JS.quote(find));
  const replacement = match === 'pattern' ? substitute : substitute.replace(/[$\\]/g, '$&$&');
  return call('regex_replace', reference(name), literal(pattern), literal(replacement));
}

/** Validates a regular expression, and returns its number of groups, or undefined if it is invalid. */
export function checkPattern(pattern: string, scope: StepScope, field: string): number | undefined {
  try {
    return compileRegex(pattern).groupCount();
  } catch (thrown) {
    return scope.issue([field], failureMessage(thrown));
  }
}

function checkTexts(step: Replace, scope: StepScope) {
  if (step.with === null)
    scope.issue(
      ['with'],
      'Only a match of the whole cell (`match: cell`) can replace with null. To remove text, write "".',
    );
  if (step.find === '') scope.issue(['find'], 'Say what to find.');
  if (step.match !== 'pattern') return;
  const groups = checkPattern(String(step.find), scope, 'find');
  for (const [, group] of String(step.with).matchAll(/\$\$|\\\\|[$\\](\d)/g)) {
    if (Number(group) > groups!)
      scope.issue(['with'], `The pattern has no group ${group}. For a dollar sign, write $$.`);
  }
}

export const replaceColumns: Deriver<Replace> = (step, scope) => {
  const isWhole = step.match === 'cell';
  if (!isWhole) checkTexts(step, scope);
  const fields = isWhole && step.columns ? scope.columns(step.columns, ['columns']) : textFields(step.columns, scope);
  if (scope.issues.length > 0) return undefined;
  return allOrNone(
    fields?.map((field) => {
      const tree = isWhole ? replaceWholeCell(step, field, scope) : replaceInText(step, field);
      return tree && derive(field.name, tree, scope, ['find']);
    }),
  );
};

export const replace = stepRule({
  definition,
  rowWise: () => true,
  output: derivedOutput(replaceColumns),
  mapColumns: mapColumnList,
});
