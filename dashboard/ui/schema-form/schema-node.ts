import type { z } from 'zod';
import { type FieldHint, fieldHints } from '../../../core/model/field-hints.ts';

type Schema = z.core.$ZodType;
export type Constant = string | number | boolean | null;

/** The kinds of schema. `choice` is an enum, `pairs` a record, `tagged` a discriminated union, `either` a plain one. */
export type NodeShape =
  | { kind: 'boolean' | 'json' }
  | { kind: 'text'; hasFormat?: boolean }
  | { kind: 'number'; min?: number; max?: number; isWhole: boolean }
  | { kind: 'choice'; values: Constant[] }
  | { kind: 'object'; fields: Record<string, Schema> }
  | { kind: 'tuple'; items: readonly Schema[] }
  | { kind: 'list'; item: Schema; min: number; max: number }
  | { kind: 'pairs'; key: Schema; value: Schema }
  | { kind: 'tagged'; tag: string; options: SchemaNode[] }
  | { kind: 'either'; options: SchemaNode[] };

/** One level of a zod schema, reduced to what a form needs. Child schemas are converted on demand. */
export type SchemaNode<Kind = NodeShape['kind']> = NodeShape & { kind: Kind } & {
  isOptional?: boolean;
  defaultValue?: unknown;
  widget?: string;
  description?: string;
};

const nodeCache = new WeakMap<Schema, SchemaNode>();

export function toSchemaNode(schema: Schema): SchemaNode {
  if (!nodeCache.has(schema)) {
    const { widget, pairs } = (fieldHints.get(schema) ?? {}) as FieldHint;
    const { description } = schema as z.ZodType;
    const form = pairs ? { kind: 'pairs' as const, ...pairs } : describeSchema(schema as z.core.$ZodTypes);
    nodeCache.set(schema, { ...form, ...(widget && { widget }), ...(description && { description }) });
  }
  return nodeCache.get(schema)!;
}

/** Returns the members of a union or the constants of an enum, each as a node of its own. */
function flattenUnion(node: SchemaNode): SchemaNode[] {
  if (node.kind === 'either' && !node.widget) return node.options;
  if (node.kind === 'choice') return node.values.map((value) => ({ kind: 'choice', values: [value] }));
  return [{ ...node, isOptional: false }];
}

function unionNode(options: SchemaNode[]): SchemaNode {
  const all = options.flatMap(flattenUnion);
  const values = all.flatMap((each) => (each.kind === 'choice' ? each.values : []));
  return values.length === all.length ? { kind: 'choice', values } : { kind: 'either', options: all };
}

function isJson(lazy: z.core.$ZodLazy): boolean {
  const { options = [] } = lazy._zod.innerType._zod.def as { options?: z.ZodArray[] };
  return options.some(({ element }) => (element as Schema | undefined)?._zod.def.type === 'lazy');
}

function readBounds(schema: Schema): { min?: number; max?: number } {
  const bounds = {};
  for (const check of schema._zod.def.checks ?? []) {
    const def = check._zod.def as z.core.$ZodChecks['_zod']['def'];
    if (def.check === 'min_length') Object.assign(bounds, { min: def.minimum });
    if (def.check === 'max_length') Object.assign(bounds, { max: def.maximum });
    if (def.check === 'greater_than' && def.inclusive) Object.assign(bounds, { min: def.value });
    if (def.check === 'less_than') Object.assign(bounds, { max: def.value });
  }
  return bounds;
}

function describeSchema(schema: z.core.$ZodTypes): SchemaNode {
  const { def } = schema._zod;
  switch (def.type) {
    case 'optional':
      return { ...toSchemaNode(def.innerType), isOptional: true };
    case 'default':
    case 'prefault':
      return { ...toSchemaNode(def.innerType), isOptional: true, defaultValue: def.defaultValue };
    case 'nullable':
      return unionNode([toSchemaNode(def.innerType), { kind: 'choice', values: [null] }]);
    case 'pipe':
      return toSchemaNode(def.in._zod.def.type === 'transform' ? def.out : def.in);
    case 'lazy': {
      const lazy = schema as z.core.$ZodLazy;
      return isJson(lazy) ? { kind: 'json' } : toSchemaNode(lazy._zod.innerType);
    }
    case 'string':
      return { kind: 'text', hasFormat: def.checks?.some((check) => check._zod.def.check === 'string_format') };
    case 'boolean':
      return { kind: 'boolean' };
    case 'number':
      return { kind: 'number', ...readBounds(schema), isWhole: (schema as z.ZodNumber).isInt };
    case 'enum':
    case 'literal':
      return { kind: 'choice', values: [...schema._zod.values!] as Constant[] };
    case 'object':
      return { kind: 'object', fields: def.shape };
    case 'tuple':
      return { kind: 'tuple', items: def.items };
    case 'array':
      return { kind: 'list', item: def.element, min: 0, max: Infinity, ...readBounds(schema) };
    case 'record':
      return { kind: 'pairs', key: def.keyType, value: def.valueType };
    case 'union': {
      const options = def.options.map(toSchemaNode);
      return 'discriminator' in def
        ? { kind: 'tagged', tag: def.discriminator as string, options }
        : unionNode(options);
    }
    default:
      return { kind: 'json' };
  }
}

/** The values of the field `tag` that select this member of a tagged union. */
export const tagValues = (option: SchemaNode, tag: string) =>
  (toSchemaNode((option as SchemaNode<'object'>).fields[tag]!) as SchemaNode<'choice'>).values;

export const optionForTag = ({ options, tag }: SchemaNode<'tagged'>, chosen: unknown) =>
  options.find((option) => tagValues(option, tag).includes(chosen as Constant)) as SchemaNode<'object'> | undefined;
