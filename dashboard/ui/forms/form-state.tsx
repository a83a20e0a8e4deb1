import { createContext, type ReactNode, useContext } from 'react';
import type { FieldIssue, Path } from '../../api/errors.ts';

// A form edits one JSON document. Each field is bound to a path in it, and the API reports errors by the same paths.

interface FormContextValue {
  document: unknown;
  update(change: (document: unknown) => unknown): void;
  errors: FieldIssue[];
  path: Path;
  /** Objects down to this depth stay in the document when their last field is cleared. */
  keepEmptyDepth: number;
}

const FormContext = createContext<FormContextValue>(undefined as never);

const isObject = (value: unknown): value is Record<string | number, unknown> =>
  typeof value === 'object' && value !== null;

const valueAt = (document: unknown, path: Path) =>
  path.reduce((value, key) => (isObject(value) && Object.hasOwn(value, key) ? value[key] : undefined), document);

/** Returns a copy with `value` at the path. Undefined deletes the key, and any parent object that becomes empty. */
function withValue(document: unknown, [key, ...rest]: Path, value: unknown, keepEmptyDepth: number): unknown {
  if (key === undefined) return value;
  const inner = withValue(valueAt(document, [key]), rest, value, keepEmptyDepth - 1);
  if (Array.isArray(document)) return document.with(key as number, inner === undefined ? {} : inner);
  const entries = Object.entries({ ...(isObject(document) && document), [key]: inner }).filter(
    ([, each]) => each !== undefined,
  );
  return entries.length > 0 || keepEmptyDepth >= 0 ? Object.fromEntries(entries) : undefined;
}

interface FormStateProps<Document> {
  value: Document;
  onChange(change: (old: Document) => Document): void;
  errors?: FieldIssue[];
  children: ReactNode;
}

export function FormState<Document>({ value, onChange, errors = [], children }: FormStateProps<Document>) {
  const update: FormContextValue['update'] = (change) => onChange((old) => (change(old) ?? {}) as Document);
  return (
    <FormContext value={{ document: value, update, errors, path: [], keepEmptyDepth: -1 }}>{children}</FormContext>
  );
}

export type FieldKey = string | number | Path;

/** Makes the children's paths relative to `at`. With `keepEmpty`, that object stays when all its fields are cleared. */
export function FieldScope({ at, keepEmpty, children }: { at: FieldKey; keepEmpty?: boolean; children: ReactNode }) {
  const context = useContext(FormContext);
  const path = context.path.concat(at);
  return (
    <FormContext value={{ ...context, path, keepEmptyDepth: keepEmpty ? path.length : context.keepEmptyDepth }}>
      {children}
    </FormContext>
  );
}

export function useField<Value>(at: FieldKey = []) {
  const { document, update, errors, path: base, keepEmptyDepth } = useContext(FormContext);
  const path = base.concat(at);
  const inside = errors.filter(({ keys }) => path.every((key, depth) => keys[depth] === key));
  return {
    path,
    value: valueAt(document, path) as Value | undefined,
    set: (value: Value | undefined) => update((old) => withValue(old, path, value, keepEmptyDepth)),
    error: inside[0]?.message,
    /** The errors at or below this field, with `keys` relative to it. */
    errors: inside.map((each) => ({ ...each, keys: each.keys.slice(path.length) })),
  };
}
