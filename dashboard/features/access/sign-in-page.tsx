import { useState } from 'react';
import type { RequestBody } from '../../../core/api/client-types.ts';
import { type Account, jobKeyExplanation, useAccount } from '../../api/account.ts';
import { api } from '../../api/client.ts';
import type { ApiError } from '../../api/errors.ts';
import { queryClient, queryKey } from '../../api/queries.ts';
import { credentialHeaders, endedSession, setSession } from '../../api/session.ts';
import { Button } from '../../ui/button.tsx';
import { Notice } from '../../ui/feedback.tsx';
import { useUrlParams } from '../../ui/filters.tsx';
import { SecretField, TextField } from '../../ui/forms/fields.tsx';
import { ServerMessage } from '../../ui/links.tsx';
import { AuthCard, AuthForm, EmailField, PasswordField, SignOutButton } from './sign-in-form.tsx';
import { SingleSignOnButton, SingleSignOnError } from './single-sign-on.tsx';

async function signInWithKey(values: { key: string }) {
  const key = values.key.trim();
  if (!/^[!-~]+$/.test(key)) throw new Error('This key is not valid. Check that you copied all of it.');
  // Only the operator's key is forbidden to ask who it is.
  const me = await api
    .call('GET /me', { headers: credentialHeaders({ key }) })
    .catch((error: ApiError) => (error.status === 403 ? undefined : Promise.reject(error)));
  if (me?.jobs) throw new Error(jobKeyExplanation(me.jobs));
  setSession({ key, isOperator: !me });
}

async function signInWithPassword(values: RequestBody<'POST /auth/sign-in'>) {
  await api.call('POST /auth/sign-in', { body: values });
  endedSession.set(null);
  const account = await api.call('GET /auth/session');
  if (account.tenants.length === 1) setSession({ tenant: account.tenants[0]!.id });
  else queryClient.setQueryData(queryKey('GET /auth/session'), account);
}

async function createWorkspace(values: { name: string }) {
  const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
  setSession({ tenant: (await api.call('POST /auth/tenants', { body: { ...values, timeZone } })).id });
}

/** Says why the user is no longer in their workspace. `isSignedIn` means that a person's sign-in has outlived that. */
function EndedSessionNotice({ isSignedIn }: { isSignedIn?: boolean }) {
  const ended = endedSession.useValue();
  if (!ended) return null;
  const { was, reason, earlier } = ended;
  if ('tenant' in was) {
    const text = isSignedIn ? 'You no longer have access to that workspace.' : 'Your session has ended. Sign in again.';
    return <Notice tone="warn">{text}</Notice>;
  }
  return (
    <>
      <Notice tone="warn" title="The key cannot be used">
        <p>
          <ServerMessage text={reason} /> An admin of the workspace can make another.
        </p>
      </Notice>
      {earlier && <Button onClick={() => setSession(earlier)}>Go back to your workspace</Button>}
    </>
  );
}

function WorkspaceChooser({ account: { user, tenants, signUp } }: { account: Account }) {
  return (
    <AuthCard title="Choose a workspace">
      <EndedSessionNotice isSignedIn />
      <p className="muted">
        You are signed in as {user!.email}.
        {tenants.length === 0 && !signUp && ' Ask an admin of your workspace to invite you.'}
      </p>
      {tenants.map(({ id, name }) => (
        <Button key={id} onClick={() => setSession({ tenant: id })}>
          {name}
        </Button>
      ))}
      {signUp && (
        <AuthForm submitLabel="Create the workspace" onSubmit={createWorkspace}>
          <TextField at="name" label="A new workspace" required />
        </AuthForm>
      )}
      <SignOutButton />
    </AuthCard>
  );
}

function LinkRequestForm({ route }: { route: 'POST /auth/forgot-password' | 'POST /auth/sign-up' }) {
  const done = useAccount().data?.mail
    ? 'If the address can be used here, a link is on its way to it. If none arrives within minutes, ask again.'
    : 'This service sends no mail. If the address can be used here, its operator now has a link for you, so ask them for it.';
  return (
    <AuthForm submitLabel="Send a link" done={done} onSubmit={(body: { email: string }) => api.call(route, { body })}>
      <EmailField />
    </AuthForm>
  );
}

const methods = {
  password: {
    title: 'Sign in to Millrace',
    link: 'Use a password',
    form: (
      <AuthForm key="password" submitLabel="Sign in" onSubmit={signInWithPassword}>
        <EmailField />
        <PasswordField />
      </AuthForm>
    ),
  },
  key: {
    title: 'Sign in with a key',
    link: 'Use an API key',
    form: (
      <AuthForm key="key" submitLabel="Sign in" onSubmit={signInWithKey}>
        <SecretField at="key" label="API key" required hint="A workspace's key, or the operator's." />
      </AuthForm>
    ),
  },
  forgot: {
    title: 'Reset your password',
    link: 'Forgot your password?',
    form: <LinkRequestForm key="forgot" route="POST /auth/forgot-password" />,
  },
  signUp: {
    title: 'Create an account',
    link: 'Create an account',
    form: <LinkRequestForm key="sign-up" route="POST /auth/sign-up" />,
  },
};
type Method = keyof typeof methods;

export default function SignInPage() {
  const { data: account, isPending } = useAccount();
  const [{ forgot }, setParams] = useUrlParams();
  const [method, setMethod] = useState<Method>(forgot ? 'forgot' : 'password');
  function choose(next: Method) {
    setMethod(next);
    endedSession.set(null);
    setParams({ forgot: undefined, error: undefined, error_description: undefined });
  }
  if (isPending) return null;
  if (account?.user && method !== 'forgot') return <WorkspaceChooser account={account} />;
  const others = (Object.keys(methods) as Method[]).filter(
    (each) => each !== method && (each !== 'signUp' || account?.signUp),
  );
  return (
    <AuthCard title={methods[method].title}>
      <EndedSessionNotice />
      {method === 'password' && <SingleSignOnError />}
      {methods[method].form}
      {account?.oidc && method === 'password' && <SingleSignOnButton />}
      <div className="row auth-links">
        {others.map((each) => (
          <button key={each} type="button" className="link" onClick={() => choose(each)}>
            {methods[each].link}
          </button>
        ))}
      </div>
    </AuthCard>
  );
}
