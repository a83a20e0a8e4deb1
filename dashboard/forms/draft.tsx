import { createContext, type ReactNode, useContext } from 'react';
import type { FieldFault, Path } from '../api/request.ts';

// A form edits one JSON document. Each field names its place in it, which is also how the API names a fault.

interface Place {
  document: unknown;
  update(change: (document: unknown) => unknown): void;
  faults: FieldFault[];
  path: Path;
}

const PlaceContext = createContext<Place>(undefined as never);

const isContainer = (value: unknown): value is Record<string | number, unknown> =>
  typeof value === 'object' && value !== null;

const valueAt = (document: unknown, path: Path) =>
  path.reduce((value, key) => (isContainer(value) && Object.hasOwn(value, key) ? value[key] : undefined), document);

/** Undefined takes the key away, and with it any object around it that is left empty. */
function withValue(document: unknown, [key, ...rest]: Path, value: unknown): unknown {
  if (key === undefined) return value;
  const inner = withValue(valueAt(document, [key]), rest, value);
  if (Array.isArray(document)) return document.with(key as number, inner ?? {});
  const entries = Object.entries({ ...(isContainer(document) && document), [key]: inner }).filter(
    ([, each]) => each !== undefined,
  );
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

interface DraftProps<Document> {
  value: Document;
  onChange(change: (old: Document) => Document): void;
  faults?: FieldFault[];
  children: ReactNode;
}

export function Draft<Document>({ value, onChange, faults = [], children }: DraftProps<Document>) {
  const update: Place['update'] = (change) => onChange((old) => (change(old) ?? {}) as Document);
  return <PlaceContext value={{ document: value, update, faults, path: [] }}>{children}</PlaceContext>;
}

export type At = string | number | Path;

/** The fields inside name their places from here on. */
export function Scope({ at, children }: { at: At; children: ReactNode }) {
  const place = useContext(PlaceContext);
  return <PlaceContext value={{ ...place, path: place.path.concat(at) }}>{children}</PlaceContext>;
}

export function useField<Value>(at: At = []) {
  const { document, update, faults, path: base } = useContext(PlaceContext);
  const path = base.concat(at);
  return {
    value: valueAt(document, path) as Value | undefined,
    set: (value: Value | undefined) => update((old) => withValue(old, path, value)),
    fault: faults.find(({ keys }) => path.every((key, depth) => keys[depth] === key))?.message,
  };
}
