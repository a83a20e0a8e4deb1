import { Fault } from '../../core/fault.ts';
import type { ChannelConnection } from '../../core/model/connection.ts';
import { secretMask } from '../../core/model/secret-mask.ts';
import { type Notice, noticeMessage } from '../../core/notifications/notice.ts';
import type { DeliveryResult } from '../../core/notifications/retries.ts';
import { slackBody } from '../../core/notifications/slack.ts';
import { teamsBody } from '../../core/notifications/teams.ts';
import { readUpTo } from '../connectors/body.ts';
import { guardedFetch, responseFault, retryAfterMs } from '../connectors/guarded-fetch.ts';
import { withoutSecrets } from '../secrets/connection-secrets.ts';
import { signedWebhook } from './standard-webhook.ts';

const timeoutMs = 20_000;
const maxResponseBytes = 8000;
const shortestSecretPart = 8;
const overloadStatuses = new Set([429, 502, 503, 504]);
const serviceNames = { slack: 'Slack', teams: 'Teams', webhook: 'The endpoint' };

export function deliveryResultFromFault({ code, message, details }: Fault): DeliveryResult {
  const next = code === 'unreachable' ? 'slow-down' : details.transient ? 'retry' : 'give-up';
  return { cause: { code, message }, next };
}

/** Masks the webhook URL in a response. Servers may echo any part of its path, and any part may be the secret. */
function maskWebhookUrl(text: string, connection: ChannelConnection): string {
  const { pathname, search, searchParams } = new URL(connection.webhookUrl);
  const parts = [pathname, ...`${pathname}${search}`.split(/[/?&=]/), ...searchParams.values()];
  return parts
    .filter((part) => part.length >= shortestSecretPart)
    .reduce((clean, part) => clean.replaceAll(part, secretMask), withoutSecrets(text, connection));
}

function requestFor(connection: ChannelConnection, id: string, notice: Notice) {
  if (connection.type === 'webhook') return signedWebhook(connection, id, notice);
  const formatBody = connection.type === 'slack' ? slackBody : teamsBody;
  return { body: JSON.stringify(formatBody(noticeMessage(notice))), headers: {} };
}

async function deliveryResultFromResponse(response: Response, connection: ChannelConnection): Promise<DeliveryResult> {
  const { status } = response;
  const name = serviceNames[connection.type];
  const text = (await readUpTo(response.body, maxResponseBytes).catch(() => '')).toString();
  // A mistyped Slack URL can lead to a web page, which also returns 200.
  if (response.ok && (connection.type !== 'slack' || text.trim() === 'ok'))
    return { cause: { code: 'delivered', message: `${name} answered ${status}.` }, next: 'none' };

  const { code, message, details } = await responseFault(response, name, maskWebhookUrl(text, connection));
  const cause = { code, message };
  const failure = { cause, retryAfterMs: retryAfterMs(response) };
  if (overloadStatuses.has(status)) return { ...failure, next: 'slow-down' };
  if (connection.type === 'webhook') return { ...failure, next: status === 410 ? 'disable' : 'retry' };
  return { ...failure, next: details.transient ? 'retry' : 'give-up' };
}

/** One attempt to send a notice through a connection whose secrets are decrypted. The result contains no secrets. */
export async function sendNotice(
  connection: ChannelConnection,
  id: string,
  notice: Notice,
  allowedHosts: string | undefined,
): Promise<DeliveryResult> {
  const { body, headers } = requestFor(connection, id, notice);
  const request = {
    method: 'POST',
    body,
    headers: { 'content-type': 'application/json', ...headers },
    redirect: 'manual',
    signal: AbortSignal.timeout(timeoutMs),
  };
  try {
    const response = await guardedFetch(connection.webhookUrl, request, { allowedHosts });
    return await deliveryResultFromResponse(response, connection);
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
    const { origin } = new URL(connection.webhookUrl);
    error.message = maskWebhookUrl(error.message.replace(origin, serviceNames[connection.type]), connection);
    return deliveryResultFromFault(error);
  }
}
