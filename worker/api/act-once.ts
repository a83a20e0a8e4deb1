import { createHmac } from 'node:crypto';
import { replaysReply } from '../../core/api/replays.ts';
import type { RouteRules } from '../../core/api/route.ts';
import { Fault } from '../../core/fault.ts';
import { logEvent } from '../../durable-objects/service-log.ts';
import { claimRequest, findReply, releaseRequest, saveReply } from '../directory/replies.ts';
import { decrypt, encrypt } from '../secrets/cipher.ts';
import { signingKey } from '../secrets/tokens.ts';
import { readText } from './body.ts';
import type { ApiContext } from './context.ts';
import { readIdempotencyKey } from './handlers.ts';
import { readPrecondition } from './preconditions.ts';
import { requestLogFields } from './request-log.ts';

const pollMs = 250;
const maxWaitMs = 20_000;

/** Who sends a request. A reply is repeated only to the sender that it was made for. */
export interface Sender {
  credential: string;
  tenantId?: string;
  /** Throws if the credential is no longer valid. */
  verify?(): Promise<unknown>;
}

interface Reply {
  status: number;
  headers: [string, string][];
  body: string;
}

/**
 * Derives the id under which a reply is stored, and the secret that encrypts it. A reply can hold a new API key or a
 * session cookie. Its secret is never stored, and only the same request can produce it again.
 */
async function identifyRequest(c: ApiContext, route: RouteRules, { credential, tenantId }: Sender, key: string) {
  const { pathname, search } = new URL(c.req.url);
  // A file is too large to hold in memory, so its length stands for it.
  const content = route.body ? await readText(c, route.maxBytes) : c.req.header('content-length');
  // One session serves all of a person's tenants, so the credential alone does not say where a request acts.
  const sender = [credential, tenantId];
  const request = JSON.stringify([sender, key, c.req.method, pathname, search, readPrecondition(c), content]);
  const digest = createHmac('sha512', signingKey(c.env, 'reply')).update(request).digest('hex');
  return { id: digest.slice(0, 64), secret: digest.slice(64) };
}

/** Returns an earlier attempt's reply, waiting for one that is under way, or undefined if this attempt is to act. */
async function awaitTurn(c: ApiContext, id: string, { tenantId }: Sender): Promise<string | undefined> {
  for (let waitedMs = 0; waitedMs < maxWaitMs; waitedMs += pollMs) {
    if (await claimRequest(c.env, id, tenantId)) return undefined;
    const sealed = await findReply(c.env, id);
    if (sealed) return sealed;
    await scheduler.wait(pollMs);
  }
  const message = 'An earlier attempt at this is still under way. Try again in a moment to get its result.';
  throw new Fault('still-under-way', message, { status: 503, retryAfterMs: 5000 });
}

async function replay(c: ApiContext, { status, headers, body }: Reply) {
  // A client that is still sending a file would not read the response.
  if (!c.req.raw.bodyUsed) await c.req.raw.body?.pipeTo(new WritableStream());
  c.res = new Response(body || null, { status, headers: [...headers, ['idempotent-replayed', 'true']] });
}

/** Keeps a successful reply. After a failure the request is released, so that a repeat is carried out afresh. */
async function record(c: ApiContext, id: string, secret: string) {
  if (!c.res.ok) return releaseRequest(c.env, id);
  const reply: Reply = { status: c.res.status, headers: [...c.res.headers], body: await c.res.clone().text() };
  await saveReply(c.env, id, await encrypt(JSON.stringify(reply), secret, [id]), c.var.repliesAbout);
}

/** Runs `act`, which sets the response, unless the request repeats one that has already succeeded. */
export async function actOnce(c: ApiContext, route: RouteRules, sender: Sender, act: () => Promise<void>) {
  const key = replaysReply(c.req.method, route) && readIdempotencyKey(c);
  if (!key) return act();
  await sender.verify?.();
  const { id, secret } = await identifyRequest(c, route, sender, key);
  const earlier = await awaitTurn(c, id, sender);
  if (earlier) return replay(c, JSON.parse(await decrypt(earlier, secret, [id])));
  const logFailure = (error: unknown) => logEvent('error', 'reply-not-kept', { ...requestLogFields(c), error });
  const done = act().then(
    () => record(c, id, secret).catch(logFailure),
    async (error) => {
      await releaseRequest(c.env, id).catch(logFailure);
      throw error;
    },
  );
  // The reply is needed most when the client has gone, which would otherwise end this invocation.
  c.executionCtx.waitUntil(done.catch(() => {}));
  await done;
}
