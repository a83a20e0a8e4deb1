import { text } from 'node:stream/consumers';
import type { Answer } from '../../core/api/answers.ts';
import { Fault } from '../../core/fault.ts';
import { ask, canAsk } from '../ask.ts';
import { Client } from '../client.ts';
import { checkedKey, chosenServer, readLogins, type ServerChoice, saveLogins, serverUrl } from '../logins.ts';
import { conclude, note } from '../terminal.ts';

const localServer = 'http://127.0.0.1:8787';

/** Never from an argument, which other users of the machine can see. */
const readKey = async (url: string) =>
  canAsk() ? ((await ask(`Key for ${url}: `, { hidden: true })) ?? '') : text(process.stdin);

export async function login(address: string | undefined, { create }: { create?: string }) {
  const url = address === undefined ? (chosenServer({}) ?? localServer) : serverUrl(address);
  const given = checkedKey(await readKey(url));
  const key = create === undefined ? given : await new Client(url, given).createTenant(create);
  const client = new Client(url, key);
  const me = await client.get<Answer<'Caller'>>('/me').catch((error) => {
    if (!(error instanceof Fault) || error.details.status !== 403) throw error;
    const advice = "This is the operator's key. Add --create NAME to make a workspace with it and log in to that.";
    throw new Fault(error.code, advice, error.details);
  });
  const workspace = me.jobs ? undefined : (await client.get<{ name: string }>('/tenant')).name;
  saveLogins({ current: url, keys: { ...readLogins().keys, [url]: key } });
  const link = create === undefined ? undefined : `${url}/#key=${key}`;
  conclude(
    { server: url, workspace, name: me.name, role: me.role, link },
    `Logged in to ${workspace ? `"${workspace}" at ` : ''}${url}, with the role ${me.role}.`,
    ...(link ? [`Sign in to its portal: ${link}`] : []),
  );
  for (const name of ['MILLRACE_URL', 'MILLRACE_KEY'])
    if (process.env[name]) note(`${name} is set, and goes before this login.`);
}

export function logout(choice: ServerChoice) {
  const { current, keys } = readLogins();
  const url = chosenServer(choice);
  if (url === undefined || !Object.hasOwn(keys, url)) return conclude({ server: null }, 'You are not logged in.');
  delete keys[url];
  saveLogins({ current: current === url ? undefined : current, keys });
  conclude({ server: url }, `Logged out of ${url}. The key itself stays valid until it is revoked.`);
}
