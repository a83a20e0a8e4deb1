import type { DraftKind } from '../../../core/model/draft.ts';
import { queryClient, queryKey } from '../../api/queries.ts';
import { confirmAction } from '../forms/confirm.tsx';
import { useMe } from '../roles.tsx';

/** The part of `useDraft`'s result that replacing a draft needs. */
export interface DraftEditor {
  kind: DraftKind;
  name: string;
  stored: { authors?: string[] };
  hasInvalidYaml: boolean;
  bringBack(definition: object): void;
  refetch(): unknown;
}

export const listNames = (names: string[]) => new Intl.ListFormat('en').format(names);

const othersAmong = (authors: string[] = [], me?: { name: string }) => authors.filter((name) => name !== me?.name);

/** The people other than the user whose work is in a draft. */
export const useOtherAuthors = (authors: string[] | undefined) => othersAmong(authors, useMe().data);

/** Names the other people whose work is in a draft. Renders nothing if there are none. */
export function WhoseDraft({ authors }: { authors?: string[] }) {
  const others = useOtherAuthors(authors);
  return others.length > 0 && `The draft has work by ${listNames(others)}. `;
}

/** Calls `act`, after asking if that would replace somebody else's work, or YAML that is in no draft. */
export function confirmReplace(
  { stored, hasInvalidYaml }: DraftEditor,
  labels: { title: string; submitLabel: string },
  act: () => unknown,
) {
  const hasOthers = othersAmong(stored.authors, queryClient.getQueryData(queryKey('GET /me'))).length > 0;
  if (!hasOthers && !hasInvalidYaml) return void act();
  const description = (
    <>
      <WhoseDraft authors={stored.authors} />
      {hasOthers && 'They will be told, and can bring it back from Earlier drafts. '}
      {hasInvalidYaml && 'The YAML that you typed cannot be read, so it is in no draft and will be dropped.'}
    </>
  );
  confirmAction({ ...labels, description, danger: true, onSubmit: async () => act() });
}
