import { Button } from '../button.tsx';
import { Notice } from '../feedback.tsx';

const questions = {
  edits: { text: 'Close, and lose what you have entered?', stay: 'Keep editing', leave: 'Discard' },
  stoppable: { text: 'This is still under way. Stop it?', stay: 'Keep waiting', leave: 'Stop it' },
  unstoppable: {
    text: 'This has been sent, and goes on if you close. You are told if it fails.',
    stay: 'Keep waiting',
    leave: 'Close anyway',
  },
};

interface Props {
  about: keyof typeof questions;
  onStay(): void;
  onLeave(): void;
}

/** What a form's dialog asks before it closes with edits, or with a submit under way. */
export function CloseQuestion({ about, onStay, onLeave }: Props) {
  const { text, stay, leave } = questions[about];
  const buttons = (
    <>
      <Button onClick={onStay}>{stay}</Button>
      <Button onClick={onLeave}>{leave}</Button>
    </>
  );
  return (
    <div role="alert">
      <Notice tone="warn" action={buttons}>
        {text}
      </Notice>
    </div>
  );
}
