import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

const pathTo = (file: string) => fileURLToPath(new URL(file, import.meta.url));

/** The measuring is done by a process of its own, under the script that starts PostgreSQL. */
export default async function () {
  const command = ['--only', 'postgres', process.execPath, '--import', 'tsx', pathTo('support/database-transfers.ts')];
  const output = execFileSync(pathTo('../test/services/with-services'), command, {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  return JSON.parse(output.toString().trim().split('\n').at(-1)!);
}
