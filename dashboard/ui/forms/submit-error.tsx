import type { ReactNode } from 'react';
import { ApiError, type Path } from '../../api/errors.ts';
import { Notice } from '../feedback.tsx';
import { ServerMessage } from '../links.tsx';

/** The field errors of a failed request. `under` is the path of the request's body within the form's document. */
export const fieldErrors = (error: Error | null, under: Path = []) =>
  error instanceof ApiError ? error.faults.map((each) => ({ ...each, keys: [...under, ...each.keys] })) : [];

export function SubmitError({ error, children }: { error: Error | null; children?: ReactNode }) {
  if (!error) return null;
  const errors = fieldErrors(error);
  return (
    <Notice tone="bad">
      {errors.length === 0 && (
        <p>
          <ServerMessage text={error.message} />
        </p>
      )}
      {errors.slice(0, 5).map(({ path, message }) => (
        <p key={path + message}>
          {path && <code>{path}</code>} {message}
        </p>
      ))}
      {errors.length > 5 && <p>And {errors.length - 5} more.</p>}
      {children}
    </Notice>
  );
}
