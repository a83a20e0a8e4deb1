import { Fault } from '../../../core/fault.ts';
import type { UsageNotifications } from '../../../core/model/notification.ts';
import type { Deactivation, Guardrails, Limits } from '../../../core/model/tenant.ts';
import { type Counters, countersAt, type Period } from '../../../core/runs/guardrails.ts';
import { facts } from '../tables/definitions.ts';
import { rowStore } from './database.ts';
import type { Transaction } from './transaction.ts';

export interface Settings {
  id: string;
  name: string;
  timeZone: string;
  guardrails: Guardrails;
  slots: number;
  limits?: Limits;
  /** The key that signs callback URLs. */
  secret: string;
  deactivation?: Deactivation;
}

interface Facts {
  settings: Settings;
  counters: Counters;
  usageNotifications: UsageNotifications;
  /** The window and the limit of each period's latest usage warning. */
  usageWarned: Partial<Record<Period, string>>;
  /** The earliest timer as it was last written to the directory of tenants. */
  registeredDueAt: number | null;
  /** How many of the upgrades in upgrades.ts have been applied. */
  upgrades: number;
  /** When each Event last fired, and the last of the files that it fired for. */
  [key: `fired:${string}`]: { at: number; path: string };
}

const rows = rowStore(facts, 'key');

export const readFact = <Key extends keyof Facts>(key: Key) => rows.get({ key })?.value as Facts[Key] | undefined;
export const writeFact = <Key extends keyof Facts>(key: Key, value: Facts[Key]) => rows.put({ key, value });
export const removeFact = (key: keyof Facts) => rows.remove({ key });

function readSettings(): Settings {
  const settings = readFact('settings');
  if (!settings) throw new Fault('not-found', 'There is no such tenant.', { status: 404 });
  return settings;
}

export const tenantSettings = (tx: Transaction) => tx.scoped(readSettings);

export function changeSettings(tx: Transaction, changes: Partial<Settings>) {
  writeFact('settings', Object.assign(tenantSettings(tx), changes));
  tx.effects.changed.push(['settings', 'tenant']);
}

const never = Number.MAX_SAFE_INTEGER;

/** Returns when a deactivation ends: zero if there is none, and beyond any date if it is indefinite. */
export const deactivationEnd = (deactivation: Deactivation | undefined) =>
  !deactivation ? 0 : deactivation.until ? Date.parse(deactivation.until) : never;

export const hasEnd = (until: number) => until !== never;

export const storageLimit = (tx: Transaction) => tenantSettings(tx).limits?.storageBytes ?? null;

export const currentCounters = (tx: Transaction) =>
  countersAt(readFact('counters'), tx.now, tenantSettings(tx).timeZone);
