import {
  Bell,
  CalendarClock,
  Database,
  FolderOpen,
  History,
  LayoutDashboard,
  type LucideIcon,
  Plug,
  Radar,
  Settings,
  WandSparkles,
} from 'lucide-react';

interface NavItem {
  to: string;
  label: string;
  icon: LucideIcon;
  /** The keyboard shortcut is G followed by this key. */
  key: string;
  /** Other paths on which this item is highlighted. */
  alsoMatches?: string[];
  /** Whether the item appears in the bottom bar on a phone. */
  onPhone?: boolean;
}

export const navGroups: [title: string, navItems: NavItem[]][] = [
  [
    '',
    [
      { to: '/', label: 'Overview', icon: LayoutDashboard, key: 'o', onPhone: true },
      {
        to: '/schedules',
        label: 'Schedules',
        icon: CalendarClock,
        key: 's',
        alsoMatches: ['/jobs', '/new-job'],
        onPhone: true,
      },
      { to: '/runs', label: 'Runs', icon: History, key: 'r', onPhone: true },
      { to: '/alerts', label: 'Alerts', icon: Bell, key: 'a', onPhone: true },
    ],
  ],
  [
    'Data',
    [
      { to: '/library', label: 'Library', icon: Database, key: 'l', onPhone: true },
      { to: '/projects', label: 'Projects', icon: WandSparkles, key: 'p' },
      { to: '/files', label: 'Files', icon: FolderOpen, key: 'f' },
    ],
  ],
  [
    'Workspace',
    [
      { to: '/connections', label: 'Connections', icon: Plug, key: 'c' },
      { to: '/events', label: 'Events', icon: Radar, key: 'e' },
      { to: '/settings', label: 'Settings', icon: Settings, key: ',' },
    ],
  ],
];

export const navItems = navGroups.flatMap(([, group]) => group);

export const isCurrentItem = ({ to, alsoMatches = [] }: NavItem, pathname: string) =>
  [to, ...alsoMatches].some((path) => pathname === path || pathname.startsWith(`${path}/`));

export const settingsTabs = {
  general: 'General',
  usage: 'Usage',
  members: 'Members',
  'service-accounts': 'Service accounts',
  keys: 'Keys',
  environments: 'Environments',
  calendars: 'Calendars',
  audit: 'Audit log',
};
