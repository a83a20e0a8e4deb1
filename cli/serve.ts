import { Client, pathOf } from './client.ts';
import { readKey, writeKey } from './data-folder.ts';
import { applyDefinitions, readDefinitions } from './definitions-file.ts';
import { packageFile } from './package-files.ts';
import { type ServerOptions, startServer } from './server.ts';

/** The key is written last: a first start that is cut short makes the workspace afresh. */
async function makeDemo(url: string, operatorKey: string, data: string): Promise<string> {
  const key = await new Client(url, operatorKey).createTenant('Demo');
  const client = new Client(url, key);
  const definitions = await readDefinitions(packageFile('examples/nightly-sales/millrace.yaml'));
  await applyDefinitions(client, definitions);
  const { id } = await client.launch(Object.keys(definitions.jobs!)[0]!);
  await client.json('GET', `${pathOf('runs', id)}?wait=60`);
  return writeKey(data, 'demo.key', key);
}

export async function serve(options: ServerOptions & { demo?: boolean }) {
  const { url, operatorKey, sweep } = await startServer(options);
  // The service refuses to work on a weak secret, and says why.
  await new Client(url, operatorKey).json('GET', '/health');
  await sweep();
  const demoKey =
    options.demo && (readKey(options.data, 'demo.key') ?? (await makeDemo(url, operatorKey, options.data)));
  console.log(`Millrace is serving ${url}, with its state and the operator's key in ${options.data}`);
  if (demoKey) console.log(`\n  Sign in to the demo workspace: ${url}/#key=${demoKey}\n`);
}
