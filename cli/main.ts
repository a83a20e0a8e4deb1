import { Command, InvalidArgumentError, Option } from 'commander';
import { Fault } from '../core/fault.ts';
import { run } from './run.ts';
import { serve } from './serve.ts';

function port(text: string): number {
  if (!/^\d{1,5}$/.test(text) || Number(text) > 65_535)
    throw new InvalidArgumentError('A port is a number up to 65535.');
  return Number(text);
}

const allowHost = () =>
  new Option(
    '--allow-host <host[:port]>',
    'let connections and calls reach a private or loopback address (repeatable)',
  ).argParser((host: string, hosts: string[] = []) => [...hosts, host]);

const program = new Command('millrace').description("Keeps analysts' data fresh.");

program
  .command('serve')
  .description('run the service on this machine, with all state in one folder')
  .option('--port <number>', 'the port on 127.0.0.1; 0 takes any free one', port, 8787)
  .option('--data <folder>', 'where the state is kept', '.millrace')
  .addOption(allowHost())
  .option('--demo', 'make a demo workspace on the first start, and print a link that signs you in')
  .option('--inspector-port <number>', "open the runtime's inspector, for profiling", port)
  .action(serve);

program
  .command('run')
  .description('apply a definitions file to a throw-away server, run a job, and write its exports to ./exports')
  .argument('<file>', 'a definitions file, in YAML or JSON')
  .argument('[job]', 'needed if the file has several')
  .addOption(allowHost())
  .action(run);

try {
  await program.parseAsync();
} catch (error) {
  console.error(error instanceof Fault ? error.message : error);
  process.exit(2);
}
