import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { Fault } from '../core/fault.ts';
import { jsonOrText } from '../core/json.ts';
import { Client } from './client.ts';

export interface ServerChoice {
  server?: string;
}

/** A key is kept under its server's URL, and is sent to no other. */
interface Logins {
  current?: string;
  keys: Record<string, string>;
}

export const userFile = (...path: string[]) =>
  join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'millrace', ...path);

export function writeUserFile(file: string, text: string) {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  writeFileSync(`${file}.${process.pid}`, text, { mode: 0o600 });
  renameSync(`${file}.${process.pid}`, file);
}

export function readLogins(): Logins {
  const file = userFile('logins.json');
  const saved = existsSync(file) ? Object(jsonOrText(readFileSync(file, 'utf8'))) : { keys: {} };
  if (!saved.keys) throw new Fault('unreadable', `${file} is damaged. Delete it, and log in again.`);
  return saved;
}

export const saveLogins = (logins: Logins) =>
  writeUserFile(userFile('logins.json'), `${JSON.stringify(logins, null, 2)}\n`);

/** Takes an address as people paste it: without a scheme, or with the path of a page or of the API. */
export function serverUrl(text: string): string {
  const scheme = text.includes('://')
    ? ''
    : /^(localhost|127\.[\d.]+|\[::1\])(?![\w.-])/.test(text)
      ? 'http://'
      : 'https://';
  const url = URL.canParse(scheme + text) ? new URL(scheme + text) : undefined;
  if (url && /^https?:$/.test(url.protocol)) return url.origin;
  throw new Fault('invalid-option', `"${text}" is not the address of a server, such as https://millrace.example.com.`);
}

export function chosenServer({ server }: ServerChoice): string | undefined {
  const given = server ?? (process.env.MILLRACE_URL || undefined);
  return given === undefined ? readLogins().current : serverUrl(given);
}

export function checkedKey(text: string): string {
  if (/^[!-~]+$/.test(text.trim())) return text.trim();
  throw new Fault('unauthorized', 'A key is one word, such as those that begin with mr_.', { status: 401 });
}

export function connect(choice: ServerChoice): Client {
  const url = chosenServer(choice);
  const key = url && (process.env.MILLRACE_KEY || readLogins().keys[url]);
  if (key) return new Client(url, checkedKey(key));
  const advice = url
    ? `There is no key for ${url}. Run "millrace login ${url}", or set MILLRACE_KEY.`
    : 'No server is set. Run "millrace login", or set MILLRACE_URL and MILLRACE_KEY.';
  throw new Fault('not-logged-in', advice, { status: 401 });
}
