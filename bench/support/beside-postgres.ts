import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

const pathTo = (file: string) => fileURLToPath(new URL(file, import.meta.url));

/** The rows that a script of this folder prints, when it is run under the script that starts PostgreSQL. */
export function besidePostgres(script: string, env = {}) {
  const command = ['--only', 'postgres', process.execPath, '--import', 'tsx', pathTo(script)];
  const output = execFileSync(pathTo('../../test/services/with-services'), command, {
    stdio: ['ignore', 'pipe', 'inherit'],
    env: { ...process.env, ...env },
  });
  return JSON.parse(output.toString().trim().split('\n').at(-1)!);
}
