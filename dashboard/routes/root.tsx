import { useLocation } from '@tanstack/react-router';
import { lazy, Suspense, useEffect } from 'react';
import { jobKeyExplanation } from '../api/account.ts';
import type { ApiError } from '../api/errors.ts';
import { endSession, type Session, session, setSession } from '../api/session.ts';
import { useMe } from '../ui/roles.tsx';
import { Shell } from './shell/shell.tsx';

const SignInPage = lazy(() => import('../features/access/sign-in-page.tsx'));
const EmailLinkPage = lazy(() => import('../features/access/email-link-page.tsx'));
const WorkspaceLinkPage = lazy(() => import('../features/access/workspace-link-page.tsx'));
const OperatorPage = lazy(() => import('./operator-page.tsx'));
const ReferencePage = lazy(() => import('../features/reference/reference-page.tsx'));

export const referencePath = '/reference';
export const linkPaths = ['/invitation', '/reset-password'] as const;

/** Shows the workspace. If `/me` returns 403, a key must be the service operator's, and a person has lost access. */
function Workspace({ current }: { current: Session }) {
  const { data: me, error } = useMe();
  const isForbidden = (error as ApiError | null)?.status === 403;
  useEffect(() => {
    if (isForbidden) setSession('key' in current ? { ...current, isOperator: true } : null);
    else if (me?.jobs) endSession(jobKeyExplanation(me.jobs));
  }, [isForbidden, me, current]);
  return <Shell />;
}

/** Chooses the top-level view: API reference, emailed link, link into a workspace, sign-in, operator page or workspace. */
export function Root() {
  const current = session.useValue();
  const isLink = useLocation({ select: ({ pathname }) => linkPaths.some((path) => path === pathname) });
  const isReference = useLocation({ select: ({ pathname }) => pathname === referencePath });
  const workspace = useLocation({ select: ({ search }): string | undefined => search.workspace });
  if (isReference)
    return (
      <Suspense>
        <ReferencePage />
      </Suspense>
    );
  if (workspace && !isLink)
    return (
      <Suspense>
        <WorkspaceLinkPage key={JSON.stringify(current)} id={workspace} current={current} />
      </Suspense>
    );
  if (!isLink && current && !('isOperator' in current && current.isOperator))
    return <Workspace key={JSON.stringify(current)} current={current} />;
  return <Suspense>{isLink ? <EmailLinkPage /> : current ? <OperatorPage /> : <SignInPage />}</Suspense>;
}
