import { maskSecrets } from '../access/masking.ts';
import type { IssuePath } from '../fault.ts';
import { secretMask } from '../model/secret-mask.ts';

// In a definitions file `${env:NAME}` stands for an environment variable of whoever applies it. One more `$` in front
// makes it plain text.

const placeholder = /\$(\$*)\{env:(\w+)\}/g;

/** Follows own properties only, because the keys come from users. */
export const valueAt = (value: unknown, path: IssuePath): unknown =>
  path.reduce((inner, key) => (Object.hasOwn(Object(inner), key) ? (inner as never)[key] : undefined), value);

/** Copies a tree, applying `change` to each value that is not a list or a map. */
export function mapLeaves(
  value: unknown,
  change: (leaf: unknown, path: IssuePath) => unknown,
  path: IssuePath = [],
): unknown {
  if (Array.isArray(value)) return value.map((item, at) => mapLeaves(item, change, [...path, at]));
  if (typeof value !== 'object' || value === null) return change(value, path);
  return Object.fromEntries(
    Object.entries(value).map(([key, inner]) => [key, mapLeaves(inner, change, [...path, key])]),
  );
}

export const fillPlaceholders = (text: string, variable: (name: string) => string) =>
  text.replace(placeholder, (whole, escapes, name) => (escapes ? whole.slice(1) : variable(name)));

export const withoutSecrets = (section: string, definition: object | undefined) =>
  ['connections', 'environments', 'jobs'].includes(section) ? maskSecrets(definition) : definition;

/** Returns a test of whether a saved definition, as `GET` returns it, holds a secret at a path. */
export function createIsSecretPath(section: string, saved: object): (path: IssuePath) => boolean {
  const masked = withoutSecrets(section, saved);
  return (path) => {
    const text = valueAt(masked, path);
    return text !== valueAt(saved, path) || (section === 'connections' && text === secretMask);
  };
}

/** Names the variable for a secret. The prefix stops a job's author from choosing which existing variable is sent. */
function newVariable(path: IssuePath, taken: Set<string>): string {
  const words = path.join(' ').replace(/([a-z])([A-Z])/g, '$1 $2');
  const stem = ['MILLRACE_SECRET', ...(words.toUpperCase().match(/[A-Z0-9]+/g) ?? [])].join('_');
  let name = stem;
  for (let count = 2; taken.has(name); count++) name = `${stem}_${count}`;
  taken.add(name);
  return name;
}

/** Prepares saved definitions for a file: secrets become placeholders, and text that looks like one is escaped. */
export function withPlaceholders<File extends object>(saved: File): File {
  const taken = new Set<string>();
  const tests = new Map<unknown, (path: IssuePath) => boolean>();
  return mapLeaves(saved, (leaf, [section, name, ...path]) => {
    if (typeof leaf !== 'string') return leaf;
    const definition = path.length > 0 && valueAt(saved, [section!, name!]);
    if (definition && !tests.has(definition)) tests.set(definition, createIsSecretPath(String(section), definition));
    return tests.get(definition)?.(path)
      ? `\${env:${newVariable([name!, ...path], taken)}}`
      : leaf.replace(placeholder, '$$$&');
  }) as File;
}

export const variablesIn = (text: string) => [
  ...new Set([...text.matchAll(placeholder)].flatMap(([, escapes, name]) => (escapes ? [] : [name!]))),
];
