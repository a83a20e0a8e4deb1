import { z } from 'zod';
import { didYouMean } from '../expression/suggest.ts';
import { quoteName } from '../expression/tree.ts';
import { anyRecord, listType, type RecordType, type ValueType } from '../expression/value.ts';
import { dependencyOrder, type Graph, type Node } from './graph.ts';
import { type Fields, resultFields } from './step-results.ts';
import { takesCallback } from './variables.ts';

/** Where a step is in its job. `parent` is the place of the loop or chain around it. */
export interface Place {
  graph: Graph;
  position: number;
  parent?: Place;
  /** The place is that of a chain's task, which has no name of its own among the steps. */
  isTask?: boolean;
}

/** Returns the schema that an optional, nullable or defaulted one wraps. */
const wrapped = (schema: z.ZodType) => ('innerType' in schema.def ? (schema.def.innerType as z.ZodType) : undefined);
const unwrap = (schema: z.ZodType): z.ZodType => (wrapped(schema) ? unwrap(wrapped(schema)!) : schema);

export const fieldDescription = (schema: z.ZodType | undefined): string | undefined =>
  schema && (schema.description ?? fieldDescription(wrapped(schema)));

/** `owner` names the field in messages. Anything that the schema leaves open, such as a body, has the type `any`. */
export function fieldType(field: z.ZodType, owner: string): ValueType {
  const schema = unwrap(field);
  if (schema instanceof z.ZodString) return 'text';
  if (schema instanceof z.ZodNumber) return 'integer';
  if (schema instanceof z.ZodBoolean) return 'boolean';
  if (schema instanceof z.ZodArray) return listType(fieldType(schema.element as z.ZodType, `An item of ${owner}`));
  if (schema instanceof z.ZodRecord) return anyRecord;
  return schema instanceof z.ZodObject ? fieldsType(schema.shape, owner, `${owner} has no field`) : 'any';
}

/** Suggests a name that is spelt alike, or else those that start alike, as `rowCount` does for `rows`. */
function suggestField(name: string, known: string[]): string {
  const start = name.slice(0, 3).toLowerCase();
  const alike = known.filter((each) => each.startsWith(start));
  const others = alike.length > 0 ? ` Did you mean ${alike.join(' or ')}?` : ` It has ${known.join(', ')}.`;
  return didYouMean(name, known, quoteName) || others;
}

function fieldsType(fields: Fields, path: string, lacks: string): RecordType {
  const map = <Value>(change: (schema: z.ZodType, name: string) => Value) =>
    Object.fromEntries(Object.entries(fields).map(([name, schema]) => [name, change(schema, name)]));
  return {
    members: map((schema, name) => fieldType(schema, `${path}.${name}`)),
    descriptions: map(fieldDescription),
    whyMissing: (name) => `${lacks} named "${name}".${suggestField(name, Object.keys(fields))}`,
  };
}

/** The type of the variable `response`, with which a call follows the work that it has started. */
export const responseType: RecordType = {
  members: { status: 'integer', headers: anyRecord, body: 'any' },
  descriptions: {
    status: 'The HTTP status, such as 200.',
    headers: 'The headers, by their names in lower case.',
    body: 'The body, as JSON or text.',
  },
  whyMissing: (name) => `A response has only status, headers and body. Did you mean body.${quoteName(name)}?`,
};

const resultTypes = new WeakMap<Node, RecordType>();

function resultType(node: Node): RecordType {
  const { name, step } = node;
  if (!resultTypes.has(node))
    resultTypes.set(
      node,
      fieldsType(resultFields(step), `steps.${quoteName(name)}`, `The step "${name}" has no result`),
    );
  return resultTypes.get(node)!;
}

const predecessorBits = new WeakMap<Graph, bigint[]>();

/** Whether a path of edges leads from one position to the other. Each step's predecessors are kept as a set of bits. */
function leadsTo(graph: Graph, from: number, to: number): boolean {
  if (!predecessorBits.has(graph)) {
    const bits = graph.nodes.map(() => 0n);
    for (const position of dependencyOrder(graph))
      for (const input of graph.nodes[position]!.inputs)
        bits[position]! |= bits[input.from]! | (1n << BigInt(input.from));
    predecessorBits.set(graph, bits);
  }
  return ((predecessorBits.get(graph)![to]! >> BigInt(from)) & 1n) === 1n;
}

/** A step whose name is in scope. `reader` is the place, in the same graph, of the reader or of the loop around it. */
interface StepInScope {
  node: Node;
  position: number;
  reader: Place;
}

/** An inner step hides an outer one of the same name. With `text`, only the steps that it mentions are returned. */
function stepsInScope(reader: Place | undefined, text?: string): Map<string, StepInScope> {
  if (!reader) return new Map();
  const found = stepsInScope(reader.parent, text);
  if (reader.isTask) return found;
  reader.graph.nodes.forEach((node, position) => {
    if (text?.includes(node.name) ?? true) found.set(node.name, { node, position, reader });
  });
  return found;
}

const isBefore = ({ position, reader }: StepInScope) => leadsTo(reader.graph, position, reader.position);

function loopAround({ nodes }: Graph, name: string): string | undefined {
  for (const node of nodes) {
    const loop = node.body && (node.body.names.includes(name) ? node.name : loopAround(node.body, name));
    if (loop) return loop;
  }
  return undefined;
}

const rootGraph = ({ graph, parent }: Place): Graph => (parent ? rootGraph(parent) : graph);

function whyOutOfScope(place: Place, name: string, known: string[], advice = ''): string {
  const loop = loopAround(rootGraph(place), name);
  return loop === undefined
    ? `There is no step named "${name}".${didYouMean(name, known, quoteName)}`
    : `The step "${name}" is inside the loop "${loop}", and can be read only there.${advice}`;
}

function whyUnreadable(place: Place, name: string): string {
  const inScope = stepsInScope(place);
  const step = inScope.get(name);
  if (!step)
    return whyOutOfScope(place, name, [...inScope.keys()], ' To use its result here, set a variable in the loop.');
  if (isBefore(step)) return `Read the step "${name}" directly, as steps.${quoteName(name)}.`;
  const { graph, position } = step.reader;
  const reader = graph.names[position];
  if (name === reader) return `The step "${name}" has not ended at this point, so it has no results yet.`;
  return leadsTo(graph, position, step.position)
    ? `The step "${name}" runs after "${reader}", so it has no results yet.`
    : `The step "${name}" does not come before "${reader}", so it may have no results yet. Make "${reader}" follow it.`;
}

/**
 * The type of the variable `steps` at a place: the results of the steps that lead there. Like the variable's value in a
 * run, it holds only the steps that the expression `text` mentions. `showsAllStates` adds the `state` of the others.
 */
export function stepsType(place: Place, text?: string, showsAllStates = false): RecordType {
  const whyMissing = (name: string) => whyUnreadable(place, name);
  const members = [...stepsInScope(place, text)].flatMap(([name, step]): [string, ValueType][] => {
    if (isBefore(step)) return [[name, resultType(step.node)]];
    return showsAllStates ? [[name, { members: { state: 'text' }, whyMissing: () => whyMissing(name) }]] : [];
  });
  return { members: Object.fromEntries(members), whyMissing };
}

/** The type of the variable `callbacks`. A step's URL exists before the step begins, so the order does not matter. */
export function callbacksType(place: Place, text?: string): RecordType {
  const namesIn = (steps: Map<string, StepInScope>) =>
    [...steps].flatMap(([name, { node }]) => (takesCallback(node.step) ? name : []));
  const names = namesIn(stepsInScope(place, text));
  return {
    members: Object.fromEntries(names.map((name) => [name, 'text'])),
    descriptions: Object.fromEntries(names.map((name) => [name, `The signed URL that calls the step "${name}" back.`])),
    whyMissing(name) {
      const all = stepsInScope(place);
      return all.has(name)
        ? `The step "${name}" does not wait for a callback.`
        : whyOutOfScope(place, name, namesIn(all));
    },
  };
}
