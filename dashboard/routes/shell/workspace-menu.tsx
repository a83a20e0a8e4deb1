import { useRouter } from '@tanstack/react-router';
import { ArrowRightLeft, BookOpen, ChevronDown, Keyboard, KeyRound, LogOut } from 'lucide-react';
import { lazy } from 'react';
import { signOut, useAccount } from '../../api/account.ts';
import { useTenant } from '../../api/queries.ts';
import { session, setTabSession } from '../../api/session.ts';
import { showDialog } from '../../ui/dialog.tsx';
import { Menu, MenuItem, MenuLabel, MenuSeparator } from '../../ui/menu.tsx';
import { roleLabels, useMe } from '../../ui/roles.tsx';
import { useAction } from '../../ui/use-action.ts';
import { showShortcuts } from './shortcuts.tsx';
import { setTheme, themes } from './theme.ts';

const PasswordDialog = lazy(() => import('../../features/access/password-dialog.tsx'));

declare module '@tanstack/react-router' {
  interface HistoryState {
    switchedAt?: number;
  }
}

export function WorkspaceMenu() {
  const router = useRouter();
  const isPerson = 'tenant' in (session.useValue() ?? {});
  const account = useAccount(isPerson).data;
  const me = useMe().data;
  const leave = useAction(signOut);
  async function switchWorkspace() {
    const switchedAt = Date.now();
    await router.navigate({ to: '/', state: { switchedAt } });
    // If the user cancelled this navigation to keep unsaved changes, the promise was resolved by a later navigation.
    if (router.state.location.state.switchedAt === switchedAt) setTabSession(null);
  }
  const trigger = (
    <button type="button" className="workspace">
      <img src="/mark.svg" alt="" width={22} height={22} />
      <span className="clip">{useTenant().data?.name ?? 'Millrace'}</span>
      <ChevronDown />
    </button>
  );
  return (
    <Menu trigger={trigger} align="start">
      {me && (
        <MenuLabel>
          {isPerson ? me.name : `A key of ${me.name}`} · {roleLabels[me.role]}
        </MenuLabel>
      )}
      {themes.map(({ name, label, icon }) => (
        <MenuItem label={label} key={name} icon={icon} onSelect={() => setTheme(name)} />
      ))}
      <MenuSeparator />
      <MenuItem label="Keyboard shortcuts" icon={Keyboard} onSelect={showShortcuts} />
      <MenuItem label="API reference" icon={BookOpen} onSelect={() => window.open('/reference')} />
      {account && (account.tenants.length > 1 || account.signUp) && (
        <MenuItem label="Switch workspace" icon={ArrowRightLeft} onSelect={switchWorkspace} />
      )}
      {isPerson && (
        <MenuItem label="Change password…" icon={KeyRound} onSelect={() => showDialog(<PasswordDialog />)} />
      )}
      <MenuItem label="Sign out" icon={LogOut} onSelect={leave.mutate} />
    </Menu>
  );
}
