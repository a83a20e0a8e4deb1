import { useEffect } from 'react';

const prefix = 'millrace.unsaved.';

export interface Edits<Definition> {
  definition: Definition;
  /** The YAML as typed, until a form edits the definition. While it is invalid, `definition` keeps its last value. */
  yaml?: string;
  isYamlValid?: boolean;
  /** Identifies the replacement that these edits grew from, so that Undo and Redo across one count as replacing too. */
  origin?: number;
}

export interface SaveState<Definition> {
  /** The server's definition when editing began, or at the last save. */
  base: Definition;
  /** The definition of an unfinished save. The server may have stored it even if no response arrived. */
  sent?: Definition;
  /** The `origin` of the edits that `base` is part of. Edits of another origin do not build on the server's draft. */
  baseOrigin?: number;
}

/**
 * Loads the unsaved edits stored under `key`. sessionStorage is read first, so that two tabs that edit the same job or
 * project each get their own edits back. localStorage passes the edits of a closed tab on to the next one.
 */
export function loadUnsaved<Definition>(key: string | undefined, opened: { definition: Definition; etag?: string }) {
  const text = key && (sessionStorage.getItem(prefix + key) ?? localStorage.getItem(prefix + key));
  if (!text) return undefined;
  // Release 0.1 named a job's definition `job`, and stored a project's `etag` instead of its `base`.
  const { job, etag, definition = job, yaml, isYamlValid, keepReplaced, ...stored } = JSON.parse(text);
  const { origin = keepReplaced ? 1 : undefined, seenVersion, ...rest } = stored;
  const edits: Edits<Definition> = { definition, yaml, isYamlValid, origin };
  const state: SaveState<Definition> = { base: etag === opened.etag ? opened.definition : {}, ...rest };
  return { edits, state, seenVersion: seenVersion as number | null | undefined };
}

/** Stores `text` as the backup under `key`, or deletes the backup if `text` is undefined. */
export function writeBackup(key: string | undefined, text?: string) {
  if (key === undefined) return;
  const storageKey = prefix + key;
  if (text === undefined) {
    if (localStorage.getItem(storageKey) === sessionStorage.getItem(storageKey)) localStorage.removeItem(storageKey);
    return sessionStorage.removeItem(storageKey);
  }
  sessionStorage.setItem(storageKey, text);
  localStorage.setItem(storageKey, text);
}

/** Backs up `edits` (undefined once saved) in browser storage. If storage is full, warns before the tab closes. */
export function useUnsavedBackup(key: string | undefined, edits: unknown) {
  const text = JSON.stringify(edits) as string | undefined;
  useEffect(() => {
    try {
      writeBackup(key, text);
    } catch {
      const warn = (event: Event) => event.preventDefault();
      addEventListener('beforeunload', warn);
      return () => removeEventListener('beforeunload', warn);
    }
  }, [key, text]);
}

/** Lists the keys of unsaved edits that begin with `start`, with that prefix removed. */
export const unsavedKeys = (start: string) =>
  Object.keys(localStorage).flatMap((storageKey) =>
    storageKey.startsWith(prefix + start) ? storageKey.slice((prefix + start).length) : [],
  );
