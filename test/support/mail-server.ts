// A real SMTP server on loopback. It needs Debian's python3-aiosmtpd, which .ci/install-services installs.

import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';

const script = fileURLToPath(new URL('mail-server.py', import.meta.url));
const usualPassword = 'correct-horse';

/** The user and password, as they are written in a URL. */
export const mailLogin = `tester%40example.com:${usualPassword}`;

/** Starts the server on free `ports`. After `stop`, `start` brings it back on the same ones. */
export async function startMailServer() {
  const folder = mkdtempSync(join(tmpdir(), 'millrace-mail-'));
  // The certificate names only the host, so that tests can also see it rejected for the IP address.
  const request = 'req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=localhost -addext subjectAltName=DNS:localhost';
  execFileSync('openssl', `${request} -keyout tls.key -out tls.crt`.split(' '), { cwd: folder, stdio: 'ignore' });
  const ports = { starttls: 0, tls: 0, plain: 0 };
  const mails = [];
  let child;

  async function stop() {
    if (!child || child.exitCode !== null || child.signalCode !== null) return;
    child.kill();
    await once(child, 'exit');
  }

  async function start(password = usualPassword) {
    await stop();
    child = spawn('/usr/bin/python3', [script, password, ...Object.values(ports)], { cwd: folder });
    let errors = '';
    child.stderr.on('data', (text) => {
      errors += text;
    });
    await new Promise((resolve, reject) => {
      child.on('exit', () => reject(new Error(`The mail server did not start. ${errors}`)));
      createInterface(child.stdout).on('line', (line) => {
        const { listening, mail } = JSON.parse(line);
        if (listening) resolve(Object.assign(ports, listening));
        else mails.push(mail);
      });
    });
  }

  await start();
  return {
    ...{ ports, start, stop },
    received: (address) => mails.filter(({ recipients }) => recipients.includes(address)),
    /** The options for `startServer` with which Millrace sends its mail to `smtpUrl`. */
    serverOptions: (smtpUrl = `smtp://${mailLogin}@localhost:${ports.starttls}`) => ({
      allowHosts: ['127.0.0.1', 'localhost'],
      env: { SMTP_URL: smtpUrl, MAIL_FROM: 'millrace@example.com', NODE_EXTRA_CA_CERTS: join(folder, 'tls.crt') },
    }),
    async close() {
      await stop();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
