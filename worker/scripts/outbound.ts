import { Fault } from '../../core/fault.ts';
import { scriptLimits } from '../../core/model/script-options.ts';
import { parseAllowedHosts } from '../../core/private-address.ts';
import type { ScriptStep } from '../../core/workflow/steps/script.ts';
import { readResponseBytes } from '../connectors/body.ts';
import { displayUrl, guardedFetch, urlPort } from '../connectors/guarded-fetch.ts';
import type { TaskContext } from '../task-context.ts';
import type { HostCallOf } from './host-calls.ts';

/** These headers describe the HTTP transfer, which the script never sees. */
const isTransferHeader = ([name]: [string, string]) => /^(?:host|content-length|transfer-encoding)$/i.test(name);

function requireAllowedHost(url: URL, hosts: string[]) {
  const isListed = parseAllowedHosts(hosts.join(',')).some(
    ({ host, port = urlPort(url) }) =>
      port === urlPort(url) && (host.startsWith('*.') ? url.hostname.endsWith(host.slice(1)) : url.hostname === host),
  );
  if (!isListed) throw new Fault('host-not-allowed', `To reach ${url.host}, add it to the step's hosts.`);
}

export async function fetchForScript(
  { url, method, redirect, headers, body }: HostCallOf<'fetch'>,
  { hosts = [] }: ScriptStep,
  { env, run, signal }: TaskContext,
) {
  const checkUrl = (hop: URL) => {
    requireAllowedHost(hop, hosts);
    if (run?.test && !run.test.calls)
      throw new Fault('test-run', 'A test run reaches no host unless the calls option is on.');
  };
  const sent = headers.filter((header) => !isTransferHeader(header));
  const bodyBytes = body === undefined ? undefined : Buffer.from(body, 'base64');
  const init = { method, redirect, signal, headers: sent, body: bodyBytes };
  const response = await guardedFetch(url, init, { allowedHosts: env.ALLOWED_HOSTS, checkUrl });
  const bytes = await readResponseBytes(response, scriptLimits.bodyBytes, displayUrl(url));
  if (bytes.length > scriptLimits.bodyBytes) {
    const limit = `${scriptLimits.bodyBytes >> 20} MB`;
    throw new Fault(
      'answer-too-large',
      `${displayUrl(url)} answered with more than ${limit}. Use an import for large files.`,
    );
  }
  const { status, statusText } = response;
  const kept = [...response.headers].filter((header) => !isTransferHeader(header) && header[0] !== 'content-encoding');
  return { url: response.url, status, statusText, headers: kept, body: bytes.toString('base64') };
}
