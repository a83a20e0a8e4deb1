import { Link, useLocation, useNavigate } from '@tanstack/react-router';
import { useState } from 'react';
import { useAccount } from '../../api/account.ts';
import { api } from '../../api/client.ts';
import { ApiError } from '../../api/errors.ts';
import { queryClient, usePreview } from '../../api/queries.ts';
import { linkToken, setSession, setTabSession } from '../../api/session.ts';
import { Button } from '../../ui/button.tsx';
import { Notice } from '../../ui/feedback.tsx';
import { TextField } from '../../ui/forms/fields.tsx';
import { AccountHint, AuthCard, AuthForm, NewPasswordField, PasswordField } from './sign-in-form.tsx';
import { SingleSignOnButton } from './single-sign-on.tsx';

const signInLink = (
  <Link to="/" className="link">
    Go to sign-in
  </Link>
);

const InvalidLink = ({ reason }: { reason: string }) => (
  <AuthCard title="This link cannot be used">
    <Notice tone="warn">{reason}</Notice>
    {signInLink}
  </AuthCard>
);

const ForgotLink = ({ children }: { children: string }) => (
  <Link to="/" search={{ forgot: 'password' }} className="link" onClick={() => setTabSession(null)}>
    {children}
  </Link>
);

function Join({ token }: { token: string }) {
  const navigate = useNavigate();
  const { data, error, refetch } = usePreview('POST /auth/invitation', { body: { token } });
  const account = useAccount().data;
  if (error instanceof ApiError && error.code === 'invalid-token') return <InvalidLink reason={error.message} />;
  if (!data) {
    return (
      error && (
        <AuthCard title="The invitation could not be loaded">
          <Notice tone="bad">{error.message}</Notice>
          <Button onClick={() => refetch()}>Try again</Button>
        </AuthCard>
      )
    );
  }
  const { email, tenant, hasAccount } = data;
  const signedInAs = account?.user?.email;
  const needsPassword = hasAccount && signedInAs !== email;
  async function join(values: object) {
    await api.call('POST /auth/join', { body: { ...values, token } });
    await navigate({ to: '/' });
    setSession({ tenant: tenant.id });
    // Somebody else may have had this workspace open.
    await queryClient.resetQueries();
  }
  return (
    <AuthCard title={`Join ${tenant.name}`}>
      <p className="muted">
        You are invited as {email}.{signedInAs && signedInAs !== email && ` Joining signs you out as ${signedInAs}.`}
      </p>
      <AuthForm submitLabel="Join" onSubmit={join}>
        <AccountHint email={email} />
        {!hasAccount && <TextField at="name" label="Your name" autoComplete="name" />}
        {hasAccount ? needsPassword && <PasswordField /> : <NewPasswordField />}
      </AuthForm>
      {account?.oidc && signedInAs !== email && <SingleSignOnButton returnTo={`/?workspace=${tenant.id}`} />}
      {needsPassword && <ForgotLink>Forgot your password?</ForgotLink>}
    </AuthCard>
  );
}

function ChoosePassword({ token }: { token: string }) {
  const [isSet, setIsSet] = useState(false);
  async function submit(values: { password: string }) {
    await api.call('POST /auth/reset-password', { body: { ...values, token } });
    setIsSet(true);
  }
  return (
    <AuthCard title="Choose a password">
      <AuthForm submitLabel="Set the password" done="Your password is set." onSubmit={submit}>
        <AccountHint />
        <NewPasswordField />
      </AuthForm>
      <div className="row auth-links">
        {signInLink}
        {!isSet && <ForgotLink>Ask for a new link</ForgotLink>}
      </div>
    </AuthCard>
  );
}

/** The page that an emailed link opens: accept an invitation, or set a password. */
export default function EmailLinkPage() {
  const token = linkToken.useValue();
  const { pathname } = useLocation();
  if (!token) return <InvalidLink reason="Open the link in your mail again, and make sure that you copy all of it." />;
  const LinkPage = pathname === '/invitation' ? Join : ChoosePassword;
  return <LinkPage key={token} token={token} />;
}
