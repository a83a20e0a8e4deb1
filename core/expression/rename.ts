import { itemFormulaAt } from './function-table.ts';
import { parseExpression } from './parse.ts';
import { asLambda, childrenOf, type Node, quoteName } from './tree.ts';

type NameNode = Extract<Node, { kind: 'name' }>;

/** The columns and variables in a tree, without the names that stand for a list's items. */
function freeNames(node: Node, bound: string[]): NameNode[] {
  if (node.kind === 'name') return bound.includes(node.name) ? [] : [node];
  const formulaAt = node.kind === 'call' ? itemFormulaAt(node) : -1;
  return childrenOf(node).flatMap((child, at) => {
    if (at !== formulaAt) return freeNames(child, bound);
    const { parameter, body } = asLambda(child);
    return freeNames(body, [...bound, parameter]);
  });
}

const wordCharacter = /[\p{L}\p{M}\p{N}_]/u;

/** The first formula over a list's items in which a column would get the name that stands for the item. */
function findCapture(node: Node, rename: (name: string) => string, bound: string[]): Node | undefined {
  const formulaAt = node.kind === 'call' ? itemFormulaAt(node) : -1;
  for (const [at, child] of childrenOf(node).entries()) {
    const { parameter, body } = at === formulaAt ? asLambda(child) : { parameter: undefined, body: child };
    const inner = parameter === undefined ? bound : [...bound, parameter];
    if (parameter !== undefined && freeNames(body, inner).some(({ name }) => rename(name) === parameter)) return child;
    const found = findCapture(body, rename, inner);
    if (found) return found;
  }
  return undefined;
}

/** Gives the item of a formula over a list a name that the expression does not use, before or after the renaming. */
function renameItem(source: string, formula: Node, rename: (name: string) => string): string {
  const { parameter, body } = asLambda(formula);
  const names = freeNames(body, []);
  let unused = 'item_';
  while (source.includes(unused) || names.some(({ name }) => rename(name) === unused)) unused += '_';
  const uses = names.filter(({ name }) => name === parameter);
  const text = replaceNames(source, uses, () => unused);
  const [before, rest] = [text.slice(0, formula.start), text.slice(formula.start)];
  return `${before}${unused} -> ${formula.kind === 'lambda' ? rest.slice(rest.indexOf('->') + 2).trimStart() : rest}`;
}

/** Renames the columns and variables in an expression, and keeps all other text. Invalid source is returned as is. */
export function renameInExpression(source: string, rename: (name: string) => string): string {
  const { tree } = parseExpression(source);
  if (!tree) return source;
  const capture = findCapture(tree, rename, []);
  if (capture) return renameInExpression(renameItem(source, capture, rename), rename);
  return replaceNames(source, freeNames(tree, []), rename);
}

function replaceNames(source: string, nodes: NameNode[], rename: (name: string) => string): string {
  // `between` and `case` put one name into the tree several times.
  const names = [...new Set(nodes)].sort((a, b) => b.start - a.start);
  return names.reduce((text, { name, start, end }) => {
    const renamed = rename(name);
    if (renamed === name) return text;
    const [before, after] = [text.slice(0, start), text.slice(end)];
    const gap = (neighbour = '') => (wordCharacter.test(neighbour) ? ' ' : '');
    return before + gap(before.at(-1)) + quoteName(renamed) + gap(after[0]) + after;
  }, source);
}
