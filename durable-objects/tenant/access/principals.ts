import { forbidden, isAtLeast } from '../../../core/access/rights.ts';
import { Fault } from '../../../core/fault.ts';
import type { JsonObject } from '../../../core/json.ts';
import type { Rights, ServiceAccount } from '../../../core/model/access.ts';
import {
  definitionOperations,
  findDefinition,
  getDefinition,
  removeDefinition,
  saveDefinition,
} from '../store/definitions.ts';
import { tenantSettings } from '../store/settings.ts';
import type { Transaction } from '../store/transaction.ts';
import { addAuditDetails } from './audit.ts';
import { credentialRows, revokeHolderCredentials } from './credentials.ts';
import { memberHoldings, transferJobs } from './hand-over.ts';
import { type Joined, requireUsableOwner } from './owners.ts';

type Kind = 'member' | 'service account';

/** A principal is a member or a service account. Only a member's name, an email address, contains "@". */
const principalKind = (name: string): Kind => (name.includes('@') ? 'member' : 'service account');

export const findPrincipalRights = (name: string): Rights | undefined => findDefinition(principalKind(name), name);

/** Every role may view every result, so any member may be notified of one. */
export const isMember = (email: string) => findDefinition('member', email.toLowerCase()) !== undefined;

function requireRoleAtLeastAsHigh({ caller }: Transaction, ...affected: (Rights | undefined)[]) {
  if (caller && affected.some((rights) => rights && !isAtLeast(caller.role, rights.role)))
    throw forbidden('Only an owner may make, change or remove an owner.');
}

const principalOperations = <Noun extends Kind>(kind: Noun) => ({
  ...definitionOperations(kind),

  put(tx: Transaction, name: string, rights: ServiceAccount, joined: Joined = []) {
    const before = findDefinition(kind, name);
    requireRoleAtLeastAsHigh(tx, before, rights);
    const saved = saveDefinition<Kind>(tx, kind, name, rights);
    if (before?.role === 'owner' && rights.role !== 'owner') requireUsableOwner(tx, joined);
    addAuditDetails(tx, { before: before ?? null, after: rights } as JsonObject);
    return saved;
  },

  remove(tx: Transaction, name: string, joined: Joined = []) {
    const before = getDefinition(kind, name);
    requireRoleAtLeastAsHigh(tx, before);
    removeDefinition(kind, name);
    revokeHolderCredentials(tx, name);
    if (before.role === 'owner') requireUsableOwner(tx, joined);
  },
});

/** The member becomes an owner, and the caller an admin. */
function transferWorkspace(tx: Transaction, to: string, joined: Joined) {
  const { name } = tx.caller!;
  getDefinition('member', to);
  if (!joined.includes(to))
    throw new Fault('not-joined', `${to} has not joined yet, so nobody could act as the owner.`, { status: 409 });
  saveDefinition(tx, principalKind(name), name, { ...findPrincipalRights(name), role: 'admin' });
  saveDefinition(tx, 'member', to, { role: 'owner' });
  addAuditDetails(tx, { to });
}

/** With `heir`, the member's jobs are handed over in the same transaction, so a refused removal moves nothing. */
function removeMember(tx: Transaction, email: string, joined: Joined = [], heir?: string) {
  if (heir !== undefined) transferJobs(tx, email, heir);
  principalOperations('member').remove(tx, email, joined);
}

export const memberOperations = {
  ...principalOperations('member'),
  transferWorkspace,
  transferJobs,
  holdings: memberHoldings,
  remove: removeMember,
  /** An invitation link grants the member's rights, so the inviter must hold at least the member's role. */
  authorizeInvitation(tx: Transaction, email: string) {
    requireRoleAtLeastAsHigh(tx, getDefinition('member', email));
    const { key, name } = tx.caller!;
    const inviter = credentialRows.get({ id: key })?.kind === 'key' ? key : name;
    return { workspace: tenantSettings(tx).name, inviter, sender: name };
  },

  /** Whether the key or member that sent an invitation still exists and is still an admin. */
  mayStillInvite({ now }: Transaction, inviter: string) {
    const { holder, record } = credentialRows.get({ id: inviter }) ?? {};
    const rights = holder ? findPrincipalRights(holder) : findDefinition('member', inviter);
    return rights !== undefined && isAtLeast(rights.role, 'admin') && (record?.expiresAt ?? Infinity) > now;
  },
};

export const serviceAccountOperations = principalOperations('service account');
