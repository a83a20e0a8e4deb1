import { readdirSync } from 'node:fs';
import { cpus } from 'node:os';

// Each file beside this one exports a function that measures and gives rows. `npm run bench -- csv runs` picks files.
const wanted = process.argv.slice(2);
const names = readdirSync(new URL('.', import.meta.url))
  .filter((file) => file.endsWith('.ts') && file !== 'run.ts')
  .map((file) => file.slice(0, -3))
  .filter((name) => wanted.length === 0 || wanted.includes(name));

const figure = (value, unit) =>
  value === undefined ? '' : `${Number(value.toPrecision(3)).toLocaleString('en')} ${unit}`;

console.log(`Node ${process.versions.node}, ${cpus().length} cores, ${process.arch}\n`);
console.log('| Work | Millrace | Peer | Its figure | Target | Met |\n|---|--:|---|--:|---|---|');
for (const name of names) {
  try {
    for (const { work, ours, peer = '', theirs, unit, target, met } of await (await import(`./${name}.ts`)).default()) {
      console.log(
        `| ${work} | ${figure(ours, unit)} | ${peer} | ${figure(theirs, unit)} | ${target} | ${target === 'none' ? '' : met ? 'yes' : '**no**'} |`,
      );
    }
  } catch (error) {
    console.error(`${name} failed:`, error);
    process.exitCode = 1;
  }
}
