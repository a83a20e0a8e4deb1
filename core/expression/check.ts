import { failureMessage } from './failure.ts';
import type { CallSite } from './function-spec.ts';
import { findOverloads, functionNames, itemFormulaAt } from './function-table.ts';
import { type Operand, type Resolved, resolve } from './resolve.ts';
import { instant } from './scalar.ts';
import { didYouMean } from './suggest.ts';
import { asLambda, type CallNode, type ExpressionIssue, type Node, quoteName, type Span } from './tree.ts';
import { isListType, isRecordType, itemType, typeName, typeOfValue, type Value, type ValueType } from './value.ts';

export interface Binding {
  type: ValueType;
  value?: Value;
  /** The index in the schema, if the name is a column. */
  column?: number;
  /** True for a text column that holds times with an offset from UTC. */
  hasOffsets?: true;
}

export interface Scope {
  lookUp(name: string): Binding | undefined;
  /** The names that an error message may suggest. */
  names: readonly string[];
  noun: 'column' | 'variable';
}

export interface TypedNode extends Operand {
  node: Node;
  args: TypedNode[];
  site?: CallSite;
  /** The schema indexes of the columns that this node reads. */
  columns: number[];
  /** Whether one of those columns is text with offsets from UTC. */
  hasOffsets: boolean;
}

const maxIssues = 20;

/** The type checker. An invalid node gets the type `any`, which fits everywhere, so one mistake is reported once. */
class Checker {
  readonly issues: ExpressionIssue[] = [];
  readonly reads = new Map<string, Binding>();
  readsClock = false;
  #locals = new Map<string, Binding>();

  constructor(private readonly scope: Scope) {}

  check(node: Node): TypedNode {
    if (this.issues.length >= maxIssues) return this.#typed(node, { type: 'any' });
    switch (node.kind) {
      case 'literal': {
        const { value, isDoubleQuoted } = node;
        if (isDoubleQuoted && this.scope.lookUp(value as string)?.column !== undefined)
          return this.#report(node, `Write [${value}] for the column, or '${value}' for the text.`);
        return this.#typed(node, { type: typeOfValue(value), value });
      }
      case 'name':
        return this.#name(node, node.name);
      case 'member':
        return this.#unquotedDottedName(node) ?? this.#member(node, this.check(node.of), node.name);
      case 'lambda':
        return this.#report(node, '"->" belongs in a list function, as in filter(sizes, size -> size > 0).');
      case 'call':
        return this.#call(node);
    }
  }

  #typed(node: Node, { type, value, column, ...binding }: Binding, args: TypedNode[] = [], site?: CallSite): TypedNode {
    const columns = column === undefined ? [...new Set(args.flatMap((arg) => arg.columns))] : [column];
    const hasOffsets = binding.hasOffsets ?? args.some((arg) => arg.hasOffsets);
    return { node, type, value, args, site, columns, hasOffsets, isCoercible: type === 'text' && columns.length === 0 };
  }

  #report(node: Node, message: string, { start, end }: Span = node, more?: Partial<ExpressionIssue>): TypedNode {
    if (!this.issues.some((issue) => issue.start === start && issue.message === message))
      this.issues.push({ message, start, end, ...more });
    return this.#typed(node, { type: 'any' });
  }

  #name(node: Node, name: string): TypedNode {
    const local = this.#locals.get(name);
    const binding = local ?? this.scope.lookUp(name);
    if (!binding) {
      const { noun, names } = this.scope;
      const hint = didYouMean(name, [...this.#locals.keys(), ...names], quoteName);
      const callHint = findOverloads(name.toLowerCase()) ? ` To call the function, write ${name}(…).` : '';
      return this.#report(node, `There is no ${noun} named "${name}".${hint || callHint}`);
    }
    if (!local) this.reads.set(name, binding);
    return this.#typed(node, binding);
  }

  /** Reports `a.b` where a column is named "a.b", as columns from nested files are. */
  #unquotedDottedName(node: Node): TypedNode | undefined {
    const parts: string[] = [];
    let root = node;
    for (; root.kind === 'member'; root = root.of) parts.unshift(root.name);
    if (root.kind !== 'name' || this.#locals.has(root.name)) return undefined;
    const dotted = [root.name, ...parts].join('.');
    if (typeof this.scope.lookUp(root.name)?.type === 'object' || this.scope.lookUp(dotted)?.column === undefined)
      return undefined;
    return this.#report(node, `A name with a dot goes in brackets. Did you mean ${quoteName(dotted)}?`);
  }

  #member(node: Node, of: TypedNode, name: string): TypedNode {
    const { type } = of;
    if (type === 'any' || type === 'null') return this.#typed(node, { type: 'any' }, [of]);
    if (!isRecordType(type)) {
      return this.#report(node, `Only a record has members such as "${name}", and this is of type ${typeName(type)}.`);
    }
    const isKnown = Object.hasOwn(type.members, name);
    if (isKnown || type.open) return this.#typed(node, { type: isKnown ? type.members[name]! : 'any' }, [of]);
    const span = { start: of.node.end, end: node.end };
    if (type.whyMissing) return this.#report(node, type.whyMissing(name), span, { isMissingMember: true });
    const hint = didYouMean(name, Object.keys(type.members), quoteName);
    return this.#report(node, `There is no member named "${name}".${hint}`, span);
  }

  #arguments(node: CallNode): TypedNode[] {
    const formulaAt = itemFormulaAt(node);
    const args: TypedNode[] = [];
    for (const [at, arg] of node.args.entries()) {
      const outer = this.#locals;
      const { parameter, body } = at === formulaAt ? asLambda(arg) : { parameter: undefined, body: arg };
      if (parameter) this.#locals = new Map(outer).set(parameter, { type: itemType(args[0]!.type) ?? 'any' });
      args.push(this.check(body));
      this.#locals = outer;
    }
    return node.name === 'in' && args.length === 2 ? [args[0]!, ...this.#options(args[1]!)] : args;
  }

  /** `x in list(1, 2)` is `x in (1, 2)`, which is checked item by item and runs on whole columns. */
  #options(list: TypedNode): TypedNode[] {
    const { node, value, args, type } = list;
    if (node.kind === 'call' && node.name === 'list' && args.length > 0) return args;
    if (!Array.isArray(value) || value.length === 0 || !isListType(type) || type.item === 'any') return [list];
    return value.map((item) => this.#typed(node, { type: typeOfValue(item), value: item }));
  }

  #call(node: CallNode): TypedNode {
    const { name, start } = node;
    const overloads = findOverloads(name);
    if (!overloads) {
      const hint = didYouMean(name, functionNames, (near) => `${near}()`);
      return this.#report(node, `There is no function named "${name}".${hint}`, { start, end: start + name.length });
    }
    const args = this.#arguments(node);
    const [of, key] = args;
    // `steps['load']` is as fixed a name as `steps.load`.
    if (name === 'item' && typeof key?.value === 'string' && isRecordType(of!.type) && of!.type.whyMissing)
      return this.#member(node, of!, key.value);
    const resolved = resolve(name, overloads, args);
    if (!resolved.site) return this.#report(node, resolved.message, args[resolved.at ?? -1]?.node);
    const { site, operands } = resolved;
    if (site.entry.followsOffsets && args[0]!.hasOffsets && ['text', 'any'].includes(args[0]!.type as string))
      site.type = instant;
    this.readsClock ||= site.entry.readsClock?.(args.length) ?? false;
    this.#validate(resolved, args);
    const read = args.map((arg, at) => (operands[at]!.value === undefined ? arg : { ...arg, ...operands[at] }));
    return this.#typed(node, { type: site.type }, read, site);
  }

  #validate({ site, parameters }: Resolved, args: TypedNode[]) {
    for (const [at, { value, node }] of args.entries()) {
      try {
        if (typeof value === 'string') site.entry.validate?.[parameters[at]!.name]?.(value);
      } catch (thrown) {
        this.#report(node, failureMessage(thrown));
      }
    }
  }
}

export function checkTree(tree: Node, scope: Scope) {
  const checker = new Checker(scope);
  const typed = checker.check(tree);
  return { typed, issues: checker.issues, reads: checker.reads, readsClock: checker.readsClock };
}
