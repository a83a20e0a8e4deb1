import { createStore } from '../lib/store.ts';

/** An API key, or the workspace that a signed-in person has chosen. A person's sign-in is an HTTP-only cookie. */
export type Session = { key: string; isOperator?: boolean } | { tenant: string };

const storageKey = 'millrace.session';

const read = (storage: Storage): Session | null => JSON.parse(storage.getItem(storageKey) ?? 'null');
const isPerson = (each: Session | null) => each !== null && 'tenant' in each;

/** All tabs share one sign-in, but each of a person's tabs stays in the workspace that it has open. */
function readStoredSession() {
  const [shared, own] = [read(localStorage), read(sessionStorage)];
  return isPerson(shared) && isPerson(own) ? own : shared;
}

export const session = createStore<Session | null>(null);

/** Why this tab was signed out, unless the user asked for it. `earlier` is the session that a key's link replaced. */
export const endedSession = createStore<{ was: Session; reason: string; earlier?: Session } | null>(null);

/** Changes the session of this tab alone. */
export function setTabSession(next: Session | null) {
  if (isPerson(next)) sessionStorage.setItem(storageKey, JSON.stringify(next));
  else sessionStorage.removeItem(storageKey);
  endedSession.set(null);
  if (JSON.stringify(next) !== JSON.stringify(session.get())) session.set(next);
}

export function setSession(next: Session | null) {
  localStorage.setItem(storageKey, JSON.stringify(next));
  setTabSession(next);
}

/** The session that each key from a link has replaced. */
const replaced = new WeakMap<Session, Session>();

/** Ends a session that cannot be used. A link whose key is dead does not cost the user the session that they had. */
export function endSession(reason: string) {
  const was = session.get();
  if (!was) return;
  const earlier = replaced.get(was);
  if (JSON.stringify(read(localStorage)) === JSON.stringify(was))
    localStorage.setItem(storageKey, JSON.stringify(earlier ?? null));
  setTabSession(null);
  endedSession.set({ was, reason, earlier });
}

export function credentialHeaders(current = session.get()): Record<string, string> {
  if (!current) return {};
  return 'key' in current ? { authorization: `Bearer ${current.key}` } : { 'millrace-tenant': current.tenant };
}

/** Reads a secret from the URL's fragment, which no server sees, and removes it from the address bar. */
function takeFromUrlFragment(name: string): string | null {
  const secret = new URLSearchParams(location.hash.slice(1)).get(name);
  if (secret) history.replaceState(history.state, '', location.pathname + location.search);
  return secret;
}

const tokenStorageKey = () => `millrace.token${location.pathname}`;

/** The token of an invitation link or a password reset link. The tab keeps it, so that the page can be reloaded. */
export const linkToken = createStore(sessionStorage.getItem(tokenStorageKey()));

/** Characters that a header cannot hold are dropped, so that the server gets to say whether the key is valid. */
function adoptKeyOfLink(key: string) {
  const [before, next] = [session.get(), { key: key.replace(/[^!-~]/g, '') }];
  if (before && !('key' in before && before.key === next.key)) replaced.set(next, before);
  setSession(next);
}

function readUrlFragment() {
  const [key, token] = [takeFromUrlFragment('key'), takeFromUrlFragment('token')];
  if (key) adoptKeyOfLink(key);
  if (token) {
    sessionStorage.setItem(tokenStorageKey(), token);
    linkToken.set(token);
  }
}

setTabSession(readStoredSession());
readUrlFragment();
addEventListener('hashchange', readUrlFragment);
addEventListener('storage', ({ key }) => {
  if (key === storageKey || key === null) setTabSession(readStoredSession());
});
