import { useRef } from 'react';
import { sameJson } from '../../../core/json.ts';
import { createOnly, type Tagged } from '../../api/client.ts';
import { ApiError, isUnanswered } from '../../api/errors.ts';

/** Says where the document that a settings form edits is stored, so that the form can notice other people's changes. */
export interface Stored<Document> {
  /** The kind of document, such as "calendar". */
  what: string;
  /** Reads the document as it is now, in the form's shape. Returns undefined if it has been deleted. */
  read(): Promise<Tagged<Document> | undefined>;
  /** Offers to create the document again if it has been deleted. */
  canRecreate?: boolean;
}

/** The stored document is no longer the one that the user began with. `theirs` is undefined if it was deleted. */
export class EditConflict<Document> extends Error {
  readonly theirs: Document | undefined;

  constructor(what: string, theirs: Document | undefined) {
    super(`Somebody else has ${theirs ? 'changed' : 'removed'} this ${what}, so your changes are not saved yet.`);
    this.theirs = theirs;
  }
}

/** The headers that make a write conditional. */
export type Precondition = Record<string, string>;

const maxAttempts = 3;

/**
 * Returns a function that calls `write` only if the stored document still equals `base`, and otherwise throws an
 * `EditConflict`. `write` must send the headers that it is given. Without `stored`, nothing is checked.
 */
export function useConflictCheck<Document>(stored: Stored<Document> | undefined) {
  const unanswered = useRef<{ mine: Document; headers: Precondition }>(undefined);

  async function check({ what, read }: Stored<Document>, base: Document | undefined, mine: Document) {
    const current = await read();
    const expected = [base, mine, unanswered.current?.mine ?? mine];
    if (!expected.some((each) => sameJson(each, current?.value))) throw new EditConflict(what, current?.value);
    return current ? { 'if-match': current.etag } : createOnly;
  }

  return async (base: Document | undefined, mine: Document, write: (headers: Precondition) => Promise<unknown>) => {
    if (!stored) return write({});
    for (let attempt = 1; ; attempt++) {
      // An unanswered write is repeated as it was. What it stored may differ from `mine`, such as by a masked secret.
      const isRepeat = attempt === 1 && sameJson(unanswered.current?.mine, mine);
      const headers = isRepeat ? unanswered.current!.headers : await check(stored, base, mine);
      try {
        const result = await write(headers);
        unanswered.current = undefined;
        return result;
      } catch (error) {
        if (isUnanswered(error)) unanswered.current = { mine, headers };
        if (!(error instanceof ApiError && error.status === 412) || attempt === maxAttempts) throw error;
      }
    }
  };
}
