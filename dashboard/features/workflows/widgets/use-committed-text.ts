import { useState } from 'react';
import { usePendingText } from '../../../ui/editor/pending-text.ts';
import { toast } from '../../../ui/toasts.tsx';

/**
 * Input state for a name that other steps refer to. The name is committed on Enter, on blur and before the job is saved
 * or left, so it is never half typed. `validate` returns an error message for a text that cannot be used.
 */
export function useCommittedText(
  value: string,
  validate: (text: string) => string | undefined,
  onCommit: (text: string) => void,
) {
  const [typed, setTyped] = useState<string>();
  const isNew = typed !== undefined && typed.trim() !== value;
  const problem = isNew ? validate(typed.trim()) : undefined;
  function commit() {
    if (problem) return problem;
    setTyped(undefined);
    if (isNew) onCommit(typed.trim());
    return undefined;
  }
  usePendingText(isNew, commit);
  const input = {
    value: typed ?? value,
    spellCheck: false,
    autoComplete: 'off',
    onChange: ({ target }: { target: { value: string } }) => setTyped(target.value),
    onBlur() {
      if (commit()) toast(`The name stays "${value}". ${problem}`, 'bad');
      setTyped(undefined);
    },
    onKeyDown(event: React.KeyboardEvent) {
      if (event.key === 'Enter') commit();
      if (event.key !== 'Escape' || typed === undefined) return;
      event.preventDefault();
      setTyped(undefined);
    },
  };
  return { input, problem };
}
