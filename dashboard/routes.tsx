import { createRootRoute, createRoute, createRouter, Link, lazyRouteComponent } from '@tanstack/react-router';
import { CircleAlert, Compass } from 'lucide-react';
import type { ComponentType } from 'react';
import { queryText } from './api/request.ts';
import { Overview } from './overview/overview.tsx';
import { Gate, linkPaths, referencePath } from './shell/gate.tsx';
import { Button } from './ui/button.tsx';
import { Empty, Skeleton } from './ui/feedback.tsx';
import type { Params } from './ui/filters.tsx';
import { Page } from './ui/page.tsx';

const root = createRootRoute({ component: Gate, validateSearch: (search): Params => search as Params });

/** Every page but the first is loaded when a link to it is pointed at. */
const page = <Path extends string>(path: Path, load: () => Promise<{ default: ComponentType }>) =>
  createRoute({
    getParentRoute: () => root,
    path,
    component: lazyRouteComponent(load),
    remountDeps: ({ params }) => params,
  });

const routeTree = root.addChildren([
  createRoute({ getParentRoute: () => root, path: '/', component: Overview }),
  ...[...linkPaths, referencePath].map((path) => createRoute({ getParentRoute: () => root, path })),
  page('/schedules', () => import('./jobs/schedules-page.tsx')),
  page('/jobs/$name', () => import('./jobs/job-page.tsx')),
  page('/workflows/$name', () => import('./workflows/workflow-page.tsx')),
  page('/new-job', () => import('./jobs/new-job-page.tsx')),
  page('/runs', () => import('./runs/runs-page.tsx')),
  page('/runs/$id', () => import('./runs/run-page.tsx')),
  page('/alerts', () => import('./notifications/alerts-page.tsx')),
  page('/library', () => import('./library/library-page.tsx')),
  page('/library/$name', () => import('./library/dataset-page.tsx')),
  page('/files', () => import('./library/files-page.tsx')),
  page('/projects', () => import('./projects/projects-page.tsx')),
  page('/projects/$name', () => import('./projects/project-page.tsx')),
  page('/connections', () => import('./settings/connections-page.tsx')),
  page('/events', () => import('./settings/events-page.tsx')),
  page('/settings', () => import('./settings/settings-page.tsx')),
]);

const NoSuchPage = () => (
  <Page title="Not found">
    <Empty
      icon={Compass}
      title="There is no page at this address"
      action={
        <Link to="/" className="button">
          Go to the overview
        </Link>
      }
    />
  </Page>
);

const Crash = ({ error }: { error: unknown }) => (
  <Empty
    icon={CircleAlert}
    title="This page could not be shown"
    action={<Button onClick={() => location.reload()}>Reload</Button>}
  >
    {String(error)}
  </Empty>
);

export const router = createRouter({
  routeTree,
  defaultPreload: 'intent',
  defaultPendingComponent: Skeleton,
  defaultPendingMinMs: 0,
  defaultNotFoundComponent: NoSuchPage,
  defaultErrorComponent: Crash,
  // Values stay text, so that a job named 007 is found.
  parseSearch: (text) => Object.fromEntries(new URLSearchParams(text)),
  stringifySearch: (search) => queryText(search).replaceAll('%2C', ','),
});

declare module '@tanstack/react-router' {
  interface Register {
    router: typeof router;
  }
}
