import { once } from 'node:events';
import { connect } from 'node:net';
import { connect as connectSecurely } from 'node:tls';
import { createTransport } from 'nodemailer';
import { Fault } from '../../core/fault.ts';
import { reachableHost } from '../../core/private-address.ts';
import { errorMessage, mailRefused, unreachable } from '../connectors/faults.ts';
import { connectTimeoutMs, withTimeout } from '../timeouts.ts';
import type { RenderedEmail } from './render-email.ts';

const sendTimeoutMs = 60_000;

function parseSmtpUrl(smtpUrl: string, allowedHosts: string | undefined) {
  const url = URL.parse(smtpUrl);
  if (!url || !/^smtps?:$/.test(url.protocol)) {
    throw new Fault('mail-misconfigured', 'SMTP_URL must read smtp://USER:PASSWORD@HOST:PORT, or smtps://….', {
      status: 503,
    });
  }
  const secure = url.protocol === 'smtps:';
  const port = Number(url.port || (secure ? 465 : 587));
  const auth = url.username
    ? { user: decodeURIComponent(url.username), pass: decodeURIComponent(url.password) }
    : undefined;
  // TLS is required whenever there is a password to send.
  return { host: reachableHost(url.hostname, port, allowedHosts), port, secure, auth, requireTLS: auth !== undefined };
}

/** In SMTP, 4xx replies are transient and 5xx replies are permanent. */
function smtpFault(error: unknown): Fault {
  const { code, responseCode } = error as { code?: string; responseCode?: number };
  if (!responseCode) return unreachable('The mail server', errorMessage(error));
  const fault = mailRefused('The mail server', error, responseCode < 500);
  if (code === 'EAUTH') fault.message += ". Ask the operator of this service to check the mail server's password.";
  return fault;
}

export async function sendBySmtp(email: RenderedEmail, smtpUrl: string, allowedHosts: string | undefined) {
  const server = parseSmtpUrl(smtpUrl, allowedHosts);
  // nodemailer would connect by IP address, and the runtime would then check the certificate against that address.
  const { host, port, secure } = server;
  const connection = secure ? connectSecurely({ host, port }) : connect({ host, port });
  // The runtime adds a timeout listener with each write, and would warn of a leak.
  connection.setMaxListeners(0);
  // nodemailer waits for `close`, which the runtime never emits if the server disconnects during a write.
  connection.once('end', () => connection.emit('close'));
  try {
    await withTimeout(connectTimeoutMs, once(connection, secure ? 'secureConnect' : 'connect'));
    await withTimeout(sendTimeoutMs, createTransport({ ...server, connection, secured: secure }).sendMail(email));
  } catch (error) {
    throw smtpFault(error);
  } finally {
    connection.destroy();
  }
}
