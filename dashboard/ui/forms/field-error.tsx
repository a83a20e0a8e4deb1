import { useEffect, useId } from 'react';
import { createStore } from '../../lib/store.ts';
import { ServerMessage } from '../links.tsx';

/** The errors of the fields on the page. A form's summary uses this to name each error by its field's label. */
export const shownErrors = createStore<{ id: string; label: string; message: string }[]>([]);

interface Props {
  id?: string;
  label?: string;
  message: string;
  /** The field's other errors. Only the form's summary shows them, under this field's label. */
  laterErrors?: string[];
}

/** The error under a field. */
export function FieldError({ label = '', message, laterErrors = [], ...props }: Props) {
  const ownId = useId();
  const id = props.id ?? ownId;
  // As text, so that an equal list does not run the effect again.
  const messages = JSON.stringify([message, ...laterErrors]);
  useEffect(() => {
    const own = (JSON.parse(messages) as string[]).map((message) => ({ id, label, message }));
    shownErrors.set([...shownErrors.get(), ...own]);
    return () => shownErrors.set(shownErrors.get().filter((each) => each.id !== id));
  }, [id, label, messages]);
  return (
    <p id={id} className="field-error full">
      <ServerMessage text={message} />
    </p>
  );
}
