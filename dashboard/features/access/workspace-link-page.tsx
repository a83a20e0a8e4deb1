import { Link } from '@tanstack/react-router';
import { useEffect, useEffectEvent } from 'react';
import { useAccount } from '../../api/account.ts';
import { useGet } from '../../api/queries.ts';
import { type Session, setSession } from '../../api/session.ts';
import { Button } from '../../ui/button.tsx';
import { Notice } from '../../ui/feedback.tsx';
import { useUrlParams } from '../../ui/filters.tsx';
import { AuthCard, SignOutButton } from './sign-in-form.tsx';
import SignInPage from './sign-in-page.tsx';

/** Takes the user into the workspace that a notification's link names, and then on to the link's page. */
export default function WorkspaceLinkPage({ id, current }: { id: string; current: Session | null }) {
  const [, setParams] = useUrlParams();
  const hasKey = current !== null && 'key' in current;
  const me = useGet('GET /me', { enabled: hasKey });
  const { data: account, isPending, error, refetch } = useAccount();
  const workspace = account?.tenants.find((each) => each.id === id);
  const isInside = hasKey ? me.data?.tenant === id : current?.tenant === id;
  // A key may be stored nowhere but in this browser, so it is replaced only when the user says so.
  const isEntering = !hasKey && workspace !== undefined;
  const proceed = useEffectEvent(() => (isInside ? setParams({ workspace: undefined }) : setSession({ tenant: id })));
  useEffect(() => {
    if (isInside || isEntering) proceed();
  }, [isInside, isEntering]);

  if (isInside || isEntering || isPending || (hasKey && me.isPending)) return null;
  if (error) {
    return (
      <AuthCard title="The link could not be opened">
        <Notice tone="bad">{error.message}</Notice>
        <Button onClick={() => refetch()}>Try again</Button>
      </AuthCard>
    );
  }
  if (!hasKey && !account.user) return <SignInPage />;
  return (
    <AuthCard title="This link is for another workspace">
      <p className="muted">
        {hasKey
          ? 'You are signed in with a key that does not belong to it.'
          : `You are signed in as ${account.user!.email}, who is not a member of it.`}
      </p>
      {workspace && (
        <Button tone="primary" onClick={() => setSession({ tenant: id })}>
          Open it as {account.user!.email}
        </Button>
      )}
      <SignOutButton label="Sign in as somebody else" />
      <Link to="/" className="link">
        Go to your own workspace
      </Link>
    </AuthCard>
  );
}
