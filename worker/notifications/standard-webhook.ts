import { createHmac } from 'node:crypto';
import type { ConnectionOf } from '../../core/model/connection.ts';
import type { Notice } from '../../core/notifications/notice.ts';

const eventTypes: Record<Notice['kind'], string> = {
  errors: 'job.failed',
  success: 'job.succeeded',
  recovery: 'job.recovered',
  deadline: 'job.deadline_missed',
  chain: 'job.chain_alert',
  approval: 'job.approval_requested',
  usage: 'usage.warning',
  test: 'connection.tested',
};

/** Builds a request as the Standard Webhooks spec says. Retries keep the id and body, but are signed again. */
export function signedWebhook(connection: ConnectionOf<'webhook'>, id: string, { kind, at, ...data }: Notice) {
  const body = JSON.stringify({ type: eventTypes[kind], timestamp: new Date(at).toISOString(), data });
  const timestamp = String(Math.floor(Date.now() / 1000));
  const signature = (secret: string) => {
    const key = Buffer.from(secret.replace(/^whsec_/, ''), 'base64');
    return `v1,${createHmac('sha256', key).update(`${id}.${timestamp}.${body}`).digest('base64')}`;
  };
  const secrets = [connection.signingSecret, connection.previousSigningSecret ?? []].flat();
  const headers = {
    'webhook-id': id,
    'webhook-timestamp': timestamp,
    'webhook-signature': secrets.map(signature).join(' '),
  };
  return { body, headers };
}
