import { useQuery } from '@tanstack/react-query';
import { useCallback, useEffect, useEffectEvent, useRef, useState } from 'react';
import type { DraftKind } from '../../../core/model/draft.ts';
import { ApiError, isUnanswered } from '../../api/errors.ts';
import { queryClient } from '../../api/queries.ts';
import { createStore } from '../../lib/store.ts';
import { useWindowEvent } from '../../lib/use-window-event.ts';
import { useHistory } from './history.ts';
import { loadUnsaved, type SaveState, useUnsavedBackup, writeBackup } from './unsaved-edits.ts';

const autosaveDelayMs = 600;
const retryMs = 5000;

/** What the server has: the draft if there is one, or else the live definition. */
export interface StoredDraft<Definition> {
  definition: Definition;
  /** Everybody whose work is in the draft. */
  authors?: string[];
  isDeleted?: boolean;
  savedVersion?: number | null;
}

interface DraftOptions<Definition, Stored> {
  kind: DraftKind;
  name: string;
  queryKey: readonly unknown[];
  read(): Promise<Stored>;
  /** Saves `definition` in place of `latest`. Fails with `draft-changed` if the server's draft has changed since. */
  write(definition: Definition, latest: Stored, query: { keepReplaced?: boolean }): Promise<Stored>;
  areSame(a: Definition, b: Definition): boolean;
  /** The browser storage key for a backup of unsaved edits. If unset, the caller must warn a user who is leaving. */
  backupKey?: string;
  autosave?: boolean;
}

const refreshDraftLists = () =>
  void queryClient.invalidateQueries({ predicate: ({ queryKey: [list] }) => String(list).endsWith('drafts') });

/** Thrown by a save that would overwrite a change that the user has not seen. */
export class DraftConflict extends Error {}

/** Edits a draft that the whole workspace shares, with undo, saving, conflict detection and a backup in the browser. */
export function useDraft<Definition extends object, Stored extends StoredDraft<Definition>>(
  opened: Stored,
  { kind, name, queryKey, read, write, areSame, backupKey, autosave }: DraftOptions<Definition, Stored>,
) {
  const query = useQuery({ queryKey, queryFn: read, initialData: opened, gcTime: 0, refetchOnMount: false });
  const stored = query.data ?? opened;
  useWindowEvent('focus', () => query.refetch());
  const [backup] = useState(() => loadUnsaved(backupKey, opened));
  const { value: edits, set, reset, ...history } = useHistory(backup?.edits ?? { definition: opened.definition });
  // This is a store rather than React state, so that a queued save sees the result of the previous save.
  const [saveState] = useState(() => createStore<SaveState<Definition>>(backup?.state ?? { base: opened.definition }));
  const state = saveState.useValue();
  const { definition, yaml, origin } = edits;

  const isStoredAs = (latest: Stored, ...ours: (Definition | undefined)[]) =>
    ours.some((each) => each && areSame(each, latest.definition));
  const isSaved = areSame(state.base, definition);
  const hasInvalidYaml = yaml !== undefined && !edits.isYamlValid;
  const isChanged = !isSaved || hasInvalidYaml;
  // `state.base` is the server's definition when editing began, or at the last save.
  const isOutdated = !isStoredAs(stored, state.base);
  // The server's change is our own if it matches the edits, or a save whose response never arrived (`sent`).
  const isOwnWrite = isStoredAs(stored, definition, state.sent);
  // With autosave, nothing marks the screen as this user's. If another user's change were loaded unasked, it could
  // arrive between a look and a click, and be made live unseen.
  const hasConflict = isOutdated && !isOwnWrite && (isChanged || autosave === true);
  // A user who has only looked has nothing to keep, and gets the newer draft after a reload.
  const hasWorked = history.canUndo || history.canRedo || backup !== undefined || stored.isDeleted;
  // The saved version from before any conflict. It tells a colleague's save from a discarded draft.
  const [seenVersion, setSeenVersion] = useState(backup ? backup.seenVersion : opened.savedVersion);
  if (!hasConflict && seenVersion !== stored.savedVersion) setSeenVersion(stored.savedVersion);
  const needsBackup = isChanged || (hasConflict && hasWorked);
  useUnsavedBackup(backupKey, needsBackup ? { ...edits, ...state, seenVersion } : undefined);
  useEffect(() => {
    if (!isOutdated || hasConflict) return;
    saveState.set({ base: stored.definition, baseOrigin: isOwnWrite ? origin : undefined });
    if (!isOwnWrite) reset({ definition: stored.definition });
  }, [isOutdated, hasConflict, isOwnWrite, stored, origin, saveState, reset]);
  useEffect(() => {
    if (isOutdated) refreshDraftLists();
  }, [isOutdated]);

  async function cache(request: Promise<Stored>) {
    const latest = await request;
    await queryClient.cancelQueries({ queryKey });
    queryClient.setQueriesData({ queryKey }, latest);
    return latest;
  }

  /** If `request` gets no response, reads the server's state, and succeeds if that shows that the request arrived. */
  const confirmArrival = (request: Promise<Stored>, hasArrived: (latest: Stored) => boolean) =>
    request.catch(async (error) => {
      const latest = isUnanswered(error) ? await read().catch(() => undefined) : undefined;
      if (latest && hasArrived(latest)) return latest;
      throw error;
    });

  async function saveNow(then?: (saved: Stored) => Promise<Stored>): Promise<Stored> {
    const { base, sent, baseOrigin } = saveState.get();
    const keepReplaced = origin !== baseOrigin || undefined;
    const latest = await cache(read());
    if (!isStoredAs(latest, base, sent, definition))
      throw new DraftConflict(`Somebody else has changed this ${kind}. First choose whose changes to keep.`);
    try {
      saveState.set({ base: latest.definition, sent: definition, baseOrigin });
      const isWritten = (now: Stored) => isStoredAs(now, definition) && !isStoredAs(latest, definition);
      const saved = await cache(confirmArrival(write(definition, latest, { keepReplaced }), isWritten));
      saveState.set({ base: definition, baseOrigin: origin });
      refreshDraftLists();
      return then ? await cache(then(saved)) : saved;
    } catch (error) {
      if (error instanceof ApiError && error.code === 'draft-changed') return saveNow(then);
      throw error;
    }
  }

  const lastSave = useRef<Promise<unknown>>(Promise.resolve());
  /** Queues a save. `then` is a follow-up request, such as making the draft live, which runs before any later save. */
  function save(then?: (saved: Stored) => Promise<Stored>) {
    const saving = lastSave.current.then(() => saveNow(then));
    lastSave.current = saving.catch(() => undefined);
    return saving;
  }

  const [failure, setFailure] = useState<Error>();
  const saveInBackground = useEffectEvent(async (isLeaving?: boolean) => {
    if (!autosave || hasConflict) return;
    try {
      if (!isSaved || state.sent) await save();
      if (isLeaving && !hasInvalidYaml) writeBackup(backupKey);
      setFailure(undefined);
    } catch (error) {
      setFailure(error instanceof DraftConflict ? undefined : (error as Error));
    }
  });
  // biome-ignore lint/correctness/useExhaustiveDependencies: each change starts the delay again
  useEffect(() => {
    const timer = setTimeout(saveInBackground, failure ? retryMs : autosaveDelayMs);
    return () => clearTimeout(timer);
  }, [definition, isSaved, hasConflict, failure]);
  useEffect(() => () => void saveInBackground(true), []);

  const change = useCallback(
    (edit: (old: Definition) => Definition, undoGroup?: string) =>
      set((old) => {
        const next = edit(old.definition);
        return next === old.definition ? old : { definition: next, origin: old.origin };
      }, undoGroup),
    [set],
  );
  /** Replaces the edited definition with `next`. The next save has the server keep its draft, and tell the authors. */
  function replace(next: Definition) {
    const { base, baseOrigin } = saveState.get();
    set({ definition: next, origin: areSame(next, base) ? baseOrigin : Math.random() });
  }

  /** Resolves a conflict: accepts the server's state `theirs` as the new base, and continues editing from `next`. */
  function rebase(theirs: Stored, next = theirs.definition) {
    const baseOrigin = Math.random();
    saveState.set({ ...saveState.get(), base: theirs.definition, baseOrigin });
    // Anything but the user's own edits is their draft or a combination with it, and so builds on that draft.
    if (next !== definition || next === theirs.definition) set({ definition: next, origin: baseOrigin });
  }

  /** Like `replace`, but also settles a conflict, since the user has chosen `next` over the server's draft. */
  function bringBack(next: Definition) {
    if (hasConflict) rebase(stored, definition);
    replace(next);
  }
  return {
    ...history,
    ...{ kind, name, stored, definition, yaml, hasInvalidYaml, isSaved, isChanged, hasConflict, failure },
    ...{ base: state.base, seenVersion, change, replace, bringBack, rebase, save, confirmArrival },
    /** Reads the draft in the background. Unlike `refresh`, it gives way to a save that is under way. */
    refetch: query.refetch,
    refresh: () => cache(read()),
    /** Records typed YAML. `parsed` is undefined if the text is invalid. */
    type: (text: string, parsed: Definition | undefined) =>
      set(
        (old) => ({ ...old, definition: parsed ?? old.definition, yaml: text, isYamlValid: Boolean(parsed) }),
        'yaml',
      ),
    discardYaml: () => set({ definition, origin }),
    dropBackup: () => writeBackup(backupKey),
  };
}
