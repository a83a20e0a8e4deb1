import { createStore } from '../store.ts';

const slot = 'millrace.key';

/** The API key that the portal acts with, or null when signed out. */
export const session = createStore(localStorage.getItem(slot));

export function signIn(key: string) {
  localStorage.setItem(slot, key);
  session.set(key);
}

export function signOut() {
  localStorage.removeItem(slot);
  session.set(null);
}

export const credentials = (key = session.get()) => ({ authorization: `Bearer ${key}` });

/** A sign-in link carries its key in the fragment, which no server sees. It is taken out of the address at once. */
function takeKeyFromLink() {
  const key = new URLSearchParams(location.hash.slice(1)).get('key');
  if (!key) return;
  history.replaceState(history.state, '', location.pathname + location.search);
  signIn(key);
}

takeKeyFromLink();
addEventListener('hashchange', takeKeyFromLink);
addEventListener('storage', () => {
  if (localStorage.getItem(slot) !== session.get()) session.set(localStorage.getItem(slot));
});
