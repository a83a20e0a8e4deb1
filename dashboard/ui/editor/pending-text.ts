import { useEffect, useEffectEvent } from 'react';
import { flushSync } from 'react-dom';
import { createStore } from '../../lib/store.ts';

/** Each function hands over the text of one field, or returns why that text cannot be used. */
const pending = createStore<(() => string | undefined)[]>([]);

/** Registers a field whose typed text is not in the document yet, because the field commits only when it is left. */
export function usePendingText(isPending: boolean, commit: () => string | undefined) {
  const commitLatest = useEffectEvent(commit);
  useEffect(() => {
    if (!isPending) return;
    const entry = () => commitLatest();
    pending.set([...pending.get(), entry]);
    return () => pending.set(pending.get().filter((each) => each !== entry));
  }, [isPending]);
}

export const useHasPendingText = () => pending.useValue().length > 0;

/** Puts all typed text into its document, and renders that at once. Returns the first problem, if there is one. */
export const commitPendingText = () => flushSync(() => pending.get().map((commit) => commit())).find(Boolean);
