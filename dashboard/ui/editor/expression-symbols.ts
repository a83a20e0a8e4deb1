import { families, type Overload } from '../../../core/expression/function-table.ts';
import { scalarTypeOf } from '../../../core/expression/scalar.ts';
import { formatUsage, isOperator, kindLabels } from '../../../core/expression/signature.ts';
import { quoteName } from '../../../core/expression/tree.ts';
import { isRecordType, type RecordType, typeName } from '../../../core/expression/value.ts';
import type { Scope } from './expression-check.ts';

/** A column, variable, function or operator that the editor can complete or insert. */
export interface ExpressionSymbol {
  kind: 'column' | 'variable' | 'function' | 'operator';
  group: string;
  name: string;
  /** The source text to insert, without a function's brackets. */
  text: string;
  type: string;
  usage?: string;
  summary?: string;
  example?: Overload['entry']['example'];
  aliases?: string[];
  takesArguments?: boolean;
}

const infixWords = new Set(['and', 'or', 'not']);

export function overloadSymbol({ entry, signature, aliases }: Overload, group = ''): ExpressionSymbol {
  const { name, parameters, result } = signature;
  const isInfix = isOperator(name) || infixWords.has(name);
  return {
    kind: isInfix ? 'operator' : 'function',
    group,
    name,
    text: isInfix ? ` ${name} ` : name,
    type: kindLabels[result],
    usage: isInfix ? name : formatUsage(signature),
    summary: entry.summary.replaceAll('`', ''),
    example: entry.example,
    aliases,
    takesArguments: parameters.length > 0,
  };
}

/** One symbol for each built-in function or operator in each category, described by its first overload. */
export const builtInSymbols = families.flatMap(({ title, overloads }) =>
  overloads
    .filter(({ signature }, at) => overloads.findIndex((each) => each.signature.name === signature.name) === at)
    .map((overload) => overloadSymbol(overload, title)),
);

function variableSymbols({ members, descriptions }: RecordType, parentPath: string[] = []): ExpressionSymbol[] {
  return Object.entries(members).flatMap(([name, type]) => {
    const path = [...parentPath, name];
    const text = path.map(quoteName).join('.');
    const symbol: ExpressionSymbol = {
      kind: 'variable',
      group: path[0] === 'steps' ? 'Results of earlier steps' : 'Variables',
      name: parentPath.length > 0 ? text : name,
      text,
      type: typeName(type),
      summary: descriptions?.[name],
    };
    return [symbol, ...(isRecordType(type) ? variableSymbols(type, path) : [])];
  });
}

export const symbolsInScope = ({ columns = [], variables = {}, functions = [] }: Scope): ExpressionSymbol[] => [
  ...columns.map(
    (field): ExpressionSymbol => ({
      kind: 'column',
      group: 'Columns',
      name: field.name,
      text: quoteName(field.name),
      type: typeName(scalarTypeOf(field)),
    }),
  ),
  ...variableSymbols({ members: variables }),
  ...functions.map((each): ExpressionSymbol => {
    const name = each.usage.split('(')[0]!;
    return { ...each, kind: 'function', name, text: name, type: '', takesArguments: !each.usage.endsWith('()') };
  }),
];
