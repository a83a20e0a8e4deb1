import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Fault } from '../core/fault.ts';

export const readKey = (folder: string, name: string) =>
  existsSync(join(folder, name)) ? readFileSync(join(folder, name), 'utf8').trim() : undefined;

export function writeKey(folder: string, name: string, key: string): string {
  writeFileSync(join(folder, name), key, { mode: 0o600 });
  return key;
}

/** Made on the first start, so that no server runs on a default secret. */
export const secretIn = (folder: string, name: string) =>
  readKey(folder, name) || writeKey(folder, name, randomBytes(32).toString('base64url'));

function isRunning(pid: number): boolean {
  try {
    process.kill(pid, 0);
    // A killed process that nobody has reaped still answers to its id.
    return !(existsSync(`/proc/${pid}/stat`) && /\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8')));
  } catch {
    return false;
  }
}

/** Two servers on one folder would each run every schedule. Gives the function that lets go of it. */
export function lockFolder(folder: string): () => void {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const lock = join(folder, 'server.pid');
  const holder = Number(readKey(folder, 'server.pid'));
  if (holder && holder !== process.pid && isRunning(holder)) {
    throw new Fault(
      'folder-in-use',
      `The server with process id ${holder} is using ${folder}. If it is not, delete ${lock}.`,
    );
  }
  rmSync(lock, { force: true });
  writeFileSync(lock, String(process.pid), { flag: 'wx' });
  return () => rmSync(lock, { force: true });
}
