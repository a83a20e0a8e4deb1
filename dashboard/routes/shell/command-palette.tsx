import { useNavigate } from '@tanstack/react-router';
import {
  CalendarClock,
  Database,
  History,
  type LucideIcon,
  PencilRuler,
  Play,
  Plug,
  Plus,
  Radar,
  Settings,
  WandSparkles,
} from 'lucide-react';
import { useState } from 'react';
import { useNames } from '../../api/queries.ts';
import { useDrafts } from '../../features/jobs/drafts.ts';
import { useLaunch } from '../../features/jobs/launch.tsx';
import { closeDialog, Modal } from '../../ui/dialog.tsx';
import { scrollIntoView } from '../../ui/page.tsx';
import { useHasRole } from '../../ui/roles.tsx';
import { includesText } from '../../ui/text/labels.ts';
import { navItems, settingsTabs } from './navigation.ts';
import { setTheme, themes } from './theme.ts';

interface Command {
  label: string;
  kind: string;
  icon: LucideIcon;
  /** Other words that find the command. */
  keywords?: string;
  run(): unknown;
}

const maxShown = 40;

const settingsKeywords: Record<string, string> = {
  general: 'workspace time zone storage export erase deactivate',
  usage: 'limits guardrails forecast',
  members: 'invite people users roles',
  keys: 'API tokens',
  environments: 'preferences',
  calendars: 'holidays',
};

function useCommands(search: string): Command[] {
  const navigate = useNavigate();
  const launch = useLaunch();
  const [jobs, datasets, projects] = [useNames('jobs'), useNames('datasets'), useNames('projects')];
  const drafts = useDrafts().map(({ job }) => job);
  const pages = (names: string[], kind: string, icon: LucideIcon, to: string) =>
    names.map((name) => ({ label: name, kind, icon, run: () => navigate({ to, params: { name } }) }));
  const resources = (names: string[], kind: string, icon: LucideIcon, to: string, tab?: string) =>
    names.map((name) => ({ label: name, kind, icon, run: () => navigate({ to, search: { tab, open: name } }) }));
  const [canRun, canEdit, isAdmin] = [useHasRole('operator'), useHasRole('editor'), useHasRole('admin')];
  const id = search.trim();
  const all: Command[] = [
    ...(/^[\da-z]{24}$/.test(id)
      ? [{ label: id, kind: 'Run', icon: History, run: () => navigate({ to: '/runs/$id', params: { id } }) }]
      : []),
    ...navItems.map(({ to, label, icon }) => ({ label, kind: 'Page', icon, run: () => navigate({ to }) })),
    ...pages(jobs, 'Job', CalendarClock, '/jobs/$name'),
    ...pages(drafts, 'Draft', PencilRuler, '/workflows/$name'),
    ...pages(datasets, 'Dataset', Database, '/library/$name'),
    ...pages(projects, 'Project', WandSparkles, '/projects/$name'),
    ...resources(useNames('connections'), 'Connection', Plug, '/connections'),
    ...resources(useNames('events'), 'Event', Radar, '/events'),
    ...resources(useNames('environments'), 'Environment', Settings, '/settings', 'environments'),
    ...resources(useNames('calendars'), 'Calendar', Settings, '/settings', 'calendars'),
    ...Object.entries(settingsTabs)
      .filter(([tab]) => tab !== 'audit' || isAdmin)
      .map(([tab, label]) => ({
        label,
        kind: 'Settings',
        icon: Settings,
        keywords: settingsKeywords[tab],
        run: () => navigate({ to: '/settings', search: { tab } }),
      })),
    ...(canEdit ? [{ label: 'New job', kind: 'Command', icon: Plus, run: () => navigate({ to: '/new-job' }) }] : []),
    ...(canRun ? jobs : []).map((job) => ({
      label: `Add to Queue: ${job}`,
      kind: 'Command',
      icon: Play,
      run: () => launch.mutate(job),
    })),
    ...themes.map(({ name, label, icon }) => ({ label, kind: 'Command', icon, run: () => setTheme(name) })),
  ];
  const rank = ({ label }: Command) => Number(!label.toLowerCase().startsWith(id.toLowerCase()));
  return all
    .filter(({ label, kind, keywords = '' }) =>
      search.split(' ').every((word) => includesText(`${label} ${kind} ${keywords}`, word)),
    )
    .sort((a, b) => rank(a) - rank(b))
    .slice(0, maxShown);
}

export function CommandPalette() {
  const [search, setSearch] = useState('');
  const [active, setActive] = useState(0);
  const commands = useCommands(search);
  function choose(command: Command | undefined) {
    if (!command) return;
    closeDialog();
    command.run();
  }
  return (
    <Modal className="palette" label="Search">
      <input
        type="text"
        role="combobox"
        aria-label="Search, or run a command"
        aria-expanded={commands.length > 0}
        aria-controls="commands"
        aria-activedescendant={commands[active] && `command-${active}`}
        placeholder="Search by name, or run a command"
        value={search}
        onChange={({ target }) => {
          setSearch(target.value);
          setActive(0);
        }}
        onKeyDown={(event) => {
          const by = Number(event.key === 'ArrowDown') - Number(event.key === 'ArrowUp');
          if (event.key === 'Enter') choose(commands[active]);
          else if (by) setActive((active + by + commands.length) % Math.max(1, commands.length));
          else return;
          event.preventDefault();
        }}
      />
      <div id="commands" role="listbox" aria-label="Results" hidden={commands.length === 0}>
        {commands.map((command, at) => (
          <button
            key={command.kind + command.label}
            ref={at === active ? scrollIntoView : undefined}
            id={`command-${at}`}
            type="button"
            role="option"
            tabIndex={-1}
            aria-selected={at === active}
            className="menu-item"
            onPointerMove={() => setActive(at)}
            onClick={() => choose(command)}
          >
            <command.icon />
            <span className="grow clip">{command.label}</span>
            <small className="muted">{command.kind}</small>
          </button>
        ))}
      </div>
      {commands.length === 0 && <p className="muted">Nothing matches. Try part of a name, or paste the id of a run.</p>}
    </Modal>
  );
}
