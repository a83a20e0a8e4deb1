import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { cpus } from 'node:os';
import { fileURLToPath } from 'node:url';

// Each file beside this one exports a function that measures and gives rows. `npm run bench -- csv runs` picks files.
const wanted = process.argv.slice(2);
const names = readdirSync(new URL('.', import.meta.url))
  .filter((file) => file.endsWith('.ts') && file !== 'run.ts')
  .map((file) => file.slice(0, -3))
  .filter((name) => wanted.length === 0 || wanted.includes(name));

console.log(`Node ${process.versions.node}, ${cpus().length} cores, ${process.arch}\n`);
console.log('| Work | Millrace | Peer | Its figure | Target | Met |\n|---|--:|---|--:|---|---|');
// A process each, since the heap that one file leaves behind would slow the peers of the next.
const printRows = fileURLToPath(new URL('support/print-rows.ts', import.meta.url));
for (const name of names) {
  if (spawnSync(process.execPath, [...process.execArgv, printRows, name], { stdio: 'inherit' }).status === 0) continue;
  console.error(`${name} failed.`);
  process.exitCode = 1;
}
