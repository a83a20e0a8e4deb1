import type { ReactNode } from 'react';
import { ApiError, type FieldIssue, type Path } from '../../api/errors.ts';
import { Notice } from '../feedback.tsx';
import { ServerMessage } from '../links.tsx';
import { describePath } from '../text/form-words.ts';
import { shownErrors } from './field-error.tsx';

const maxListed = 5;

/** The field errors of a failed request. `under` is the path of the request's body within the form's document. */
export const fieldErrors = (error: Error | null, under: Path = []) =>
  error instanceof ApiError ? error.faults.map((each) => ({ ...each, keys: [...under, ...each.keys] })) : [];

/** An issue of a definition, after the place that it concerns. */
export const IssueLine = ({ place, message }: { place: string; message: string }) => (
  <p>
    {place && <b>{place}: </b>}
    <ServerMessage text={message} />
  </p>
);

/** Names each error by the label of the field that shows it. An error that no field shows is named by its path. */
function IssueSummary({ errors }: { errors: FieldIssue[] }) {
  const unclaimed = [...shownErrors.useValue()];
  return errors.slice(0, maxListed).map(({ path, keys, message }) => {
    const at = unclaimed.findIndex((shown) => shown.message === message);
    const label = at < 0 ? undefined : unclaimed.splice(at, 1)[0]!.label;
    return <IssueLine key={path + message} place={label || describePath(keys)} message={message} />;
  });
}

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
      <IssueSummary errors={errors} />
      {errors.length > maxListed && <p>And {errors.length - maxListed} more.</p>}
      {children}
    </Notice>
  );
}
