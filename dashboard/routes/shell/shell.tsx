import { Link, Outlet, useLocation, useNavigate, useParams } from '@tanstack/react-router';
import { CircleHelp, Menu as MenuIcon, Search, WifiOff } from 'lucide-react';
import { Fragment } from 'react';
import { useWaitingApprovals } from '../../api/approvals.ts';
import { isOffline, useLiveUpdates } from '../../api/live.ts';
import { useTenant } from '../../api/queries.ts';
import { Button, IconButton } from '../../ui/button.tsx';
import { DialogOutlet } from '../../ui/dialog.tsx';
import { Notice } from '../../ui/feedback.tsx';
import { Menu, MenuItem } from '../../ui/menu.tsx';
import { Badge } from '../../ui/state.tsx';
import { Toasts } from '../../ui/toasts.tsx';
import { guidePageFor } from './guide-pages.ts';
import { isCurrentItem, navGroups, navItems } from './navigation.ts';
import { paletteKeys, showPalette, useShortcuts } from './shortcuts.tsx';
import { WorkspaceMenu } from './workspace-menu.tsx';

function useHelpPage() {
  const { pathname, search } = useLocation();
  const { id: run } = useParams({ strict: false });
  const approvals = useWaitingApprovals({ run, limit: 1 }, run !== undefined).data?.items;
  if (run && approvals?.length) return guidePageFor(pathname, 'approval');
  return guidePageFor(pathname, search.project ? 'project' : search.tab);
}

function Sidebar() {
  const { pathname } = useLocation();
  const help = useHelpPage();
  const navigate = useNavigate();
  return (
    <aside className="sidebar">
      <div className="sidebar-top">
        <WorkspaceMenu />
        <Button className="search hide-sm" icon={Search} onClick={showPalette}>
          Search <kbd>{paletteKeys}</kbd>
        </Button>
        <div className="show-sm">
          <IconButton icon={Search} label="Search" onClick={showPalette} />
          <Menu trigger={<IconButton icon={MenuIcon} label="More pages" />}>
            {navItems
              .filter(({ onPhone }) => !onPhone)
              .map(({ to, label, icon }) => (
                <MenuItem label={label} key={to} icon={icon} onSelect={() => navigate({ to })} />
              ))}
            <MenuItem label="Help" icon={CircleHelp} onSelect={() => window.open(help)} />
          </Menu>
        </div>
      </div>
      <nav className="nav" aria-label="Main">
        {navGroups.map(([title, group]) => (
          <Fragment key={title}>
            {title && <p className="nav-title hide-sm">{title}</p>}
            {group.map((item) => (
              <Link
                key={item.to}
                to={item.to}
                className={`${isCurrentItem(item, pathname) ? 'current' : ''} ${item.onPhone ? '' : 'hide-sm'}`}
              >
                <item.icon />
                {item.label}
              </Link>
            ))}
          </Fragment>
        ))}
        <a className="hide-sm" href={help} target="_blank" rel="noopener">
          <CircleHelp /> Help
        </a>
      </nav>
      {isOffline.useValue() && (
        <div className="sidebar-foot" role="status">
          <Badge tone="warn">
            <WifiOff /> Reconnecting…
          </Badge>
        </div>
      )}
    </aside>
  );
}

export function Shell() {
  useLiveUpdates();
  useShortcuts();
  const tenant = useTenant().data;
  return (
    <div className="shell">
      <a className="button skip-link" href="#content">
        Skip to the content
      </a>
      <Sidebar />
      <main id="content" tabIndex={-1}>
        {tenant?.active === false && (
          <Notice tone="warn">
            <p>
              This workspace is deactivated, so no trigger starts a run.{' '}
              <Link to="/settings">Reactivate it in Settings</Link>.
            </p>
          </Notice>
        )}
        <Outlet />
      </main>
      <DialogOutlet />
      <Toasts />
    </div>
  );
}
