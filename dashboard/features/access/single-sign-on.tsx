import { api } from '../../api/client.ts';
import { Notice } from '../../ui/feedback.tsx';
import { useUrlParams } from '../../ui/filters.tsx';
import { AuthForm } from './sign-in-form.tsx';

const explanations = new Map(
  Object.entries({
    access_denied: 'You cancelled the sign-in, or the provider did not allow it.',
    not_invited: 'Your address is not a member of any workspace. Ask an admin of your workspace to invite you.',
    email_not_verified: 'The provider has not verified your address. Verify it there, and try again.',
    account_not_linked:
      'Your address has a password here, but is not verified yet. Reset your password once, and single sign-on will work too.',
    state_mismatch: 'The sign-in took too long, or was begun in another browser. Try again.',
  }),
);

/** Explains the error with which the provider sent the user back. Anybody can write a link, so its text is not shown. */
export function SingleSignOnError() {
  const [{ error }] = useUrlParams();
  if (!error || !/^[\w-]{1,60}$/.test(error)) return null;
  return (
    <Notice tone="bad" title="Single sign-on did not work">
      {explanations.get(error) ??
        `The provider did not complete the sign-in. Try again, and if it still fails, give the operator of this service the code ${error}.`}
    </Notice>
  );
}

/** The open page, without the outcome of an earlier attempt. */
function currentPath() {
  const url = new URL(location.href);
  for (const name of ['error', 'error_description']) url.searchParams.delete(name);
  return url.pathname + url.search;
}

export function SingleSignOnButton({ returnTo }: { returnTo?: string }) {
  async function start() {
    const { url } = await api.call('POST /auth/oidc', { body: { returnTo: returnTo ?? currentPath() } });
    location.assign(url!);
  }
  return (
    <div className="secondary">
      <AuthForm submitLabel="Continue with single sign-on" onSubmit={start} />
    </div>
  );
}
