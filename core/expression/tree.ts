import type { Value } from './value.ts';

/** Character offsets in the source. */
export interface Span {
  start: number;
  end: number;
}

export interface ExpressionIssue extends Span {
  message: string;
  /** Set if the message comes from a record type's `whyMissing`. */
  isMissingMember?: true;
}

/** Operators are calls too, named by their sign. A call's name is in lower case. */
export type CallNode = Span & { kind: 'call'; name: string; args: Node[] };

export type Node =
  | CallNode
  | (Span & { kind: 'literal'; value: Value; isDoubleQuoted?: boolean })
  | (Span & { kind: 'name'; name: string })
  | (Span & { kind: 'member'; of: Node; name: string })
  | (Span & { kind: 'lambda'; parameter: string; body: Node });

export function childrenOf(node: Node): Node[] {
  if (node.kind === 'call') return node.args;
  if (node.kind === 'member') return [node.of];
  return node.kind === 'lambda' ? [node.body] : [];
}

/** A formula over a list's items may leave out `x ->` and call each one `item`. */
export const asLambda = (node: Node) => (node.kind === 'lambda' ? node : { parameter: 'item', body: node });

/** Puts a name in brackets if an expression needs them around it. */
export const quoteName = (name: string) =>
  /^[\p{L}_][\p{L}\p{M}\p{N}_]*$/u.test(name) && !reservedWords.has(name.toLowerCase())
    ? name
    : `[${name.replaceAll(']', ']]')}]`;

export const reservedWords = new Set(
  'and or not case when then else true false null in is like ilike between distinct'.split(' '),
);
