import { useEffect, useId } from 'react';
import { createStore } from '../../lib/store.ts';
import { ServerMessage } from '../links.tsx';

/** The errors that fields are showing now. A form's summary uses this to name each error by its field's label. */
export const shownErrors = createStore<{ id: string; label: string; message: string }[]>([]);

/** The error under a field. */
export function FieldError({ label = '', message, ...props }: { id?: string; label?: string; message: string }) {
  const ownId = useId();
  const id = props.id ?? ownId;
  useEffect(() => {
    shownErrors.set([...shownErrors.get(), { id, label, message }]);
    return () => shownErrors.set(shownErrors.get().filter((each) => each.id !== id));
  }, [id, label, message]);
  return (
    <p id={id} className="field-error full">
      <ServerMessage text={message} />
    </p>
  );
}
