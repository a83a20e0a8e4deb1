import { evaluateFormula } from '../../core/expression/formula.ts';
import { valueFromJson } from '../../core/expression/value.ts';
import { Fault } from '../../core/fault.ts';
import type { Json, JsonObject } from '../../core/json.ts';
import type { ConnectionOf } from '../../core/model/connection.ts';
import { durationMs } from '../../core/model/duration.ts';
import type { Formula } from '../../core/model/variables.ts';
import type { StepTaskResult } from '../../core/workflow/step-rules.ts';
import type { CallStep } from '../../core/workflow/steps/call.ts';
import { checkedUrl, displayUrl, guardedFetch, retryAfterMs } from '../connectors/guarded-fetch.ts';
import { httpClient } from '../connectors/http-client.ts';
import { render, type TaskContext, taskClock, variableLookup } from '../task-context.ts';
import { type BufferedResponse, readLogTail, readResponse, throwUnlessOk } from './read-response.ts';
import { renderBody } from './request-body.ts';
import { type Progress, pollDelayMs, type RemoteService } from './service.ts';

/** The URLs for following started work. The step's `headers` are sent only to `origin`, where the work was started. */
type Handle = { origin: string; headers: Record<string, string>; poll?: string; log?: string; cancel?: string };
type CallProgress = Progress<Handle, StepTaskResult<'call'>>;

type EndConditions = { succeeded: Formula; failed?: Formula };

const maxKeptBodyLength = 64_000;
const callbackTimeoutMs = durationMs('365d');
const repeatableMethods = ['GET', 'HEAD', 'PUT', 'DELETE'];

const responseVariable = ({ response, body }: BufferedResponse): JsonObject => ({
  status: response.status,
  headers: Object.fromEntries([...response.headers].filter(([name]) => name !== 'set-cookie')),
  body,
});

export function httpService(
  step: CallStep,
  context: TaskContext,
  connection?: ConnectionOf<'http'>,
): RemoteService<Handle, StepTaskResult<'call'>> {
  const { ALLOWED_HOSTS: allowedHosts } = context.env;
  const client = connection && httpClient(connection, allowedHosts);
  const method = step.method?.toUpperCase() ?? (step.body === undefined ? 'GET' : 'POST');
  const send = (url: URL | string, init: RequestInit) => {
    const signalled = { ...init, signal: context.signal };
    return client ? client.fetch(new URL(url), signalled) : guardedFetch(url, signalled, { allowedHosts });
  };
  const sendFollowUp = ({ origin, headers }: Handle, url: string, how = 'GET') =>
    send(url, { method: how, headers: new URL(url).origin === origin ? headers : {} });
  const read = (response: Response, url: URL | string) => readResponse(response, displayUrl(url), connection);

  function renderUrl(template: string, response?: JsonObject, base?: URL): URL {
    const text = render(context, template, 'url', response && { response: valueFromJson(response) });
    return checkedUrl(client?.resolve(text) ?? text, allowedHosts, base);
  }

  function startRequest() {
    const url = renderUrl(step.url);
    const headers = Object.fromEntries(
      Object.entries(step.headers ?? {}).map(([name, text]) => [name.toLowerCase(), render(context, text, 'header')]),
    );
    const { body, contentType } = renderBody(context, step.body, headers['content-type']);
    if (body !== undefined && (method === 'GET' || method === 'HEAD'))
      throw new Fault('invalid-request', `A ${method} request has no body.`);
    const { callbackUrl } = context.run!;
    const own = {
      'idempotency-key': context.taskId,
      ...(contentType && { 'content-type': contentType }),
      ...(callbackUrl && { 'millrace-callback': callbackUrl }),
    };
    return { url, handle: { origin: url.origin, headers }, init: { method, body, headers: { ...own, ...headers } } };
  }

  const isTrue = (condition: Formula | undefined, response: JsonObject) =>
    condition !== undefined &&
    evaluateFormula(
      String(condition),
      variableLookup(context, { response: valueFromJson(response) }),
      taskClock(context),
    ) === true;

  function progress(
    state: CallProgress['state'],
    status: string,
    handle: Handle,
    { status: code, body = null }: JsonObject,
  ): CallProgress {
    const kept = JSON.stringify(body).length <= maxKeptBodyLength ? { body } : { bodyTooLong: true };
    const variables = step.variable ? { [step.variable]: valueFromJson(body) } : undefined;
    return { state, status, handle, result: { status: code as number, ...kept }, variables };
  }

  function finalProgress({ succeeded, failed }: EndConditions, handle: Handle, response: JsonObject) {
    if (isTrue(failed, response))
      return progress('failed', `The work failed: ${JSON.stringify(response.body).slice(0, 300)}`, handle, response);
    return isTrue(succeeded, response) ? progress('succeeded', 'The work succeeded.', handle, response) : undefined;
  }

  function progressAfterStart(reply: BufferedResponse): CallProgress {
    const { url, handle } = startRequest();
    const response = responseVariable(reply);
    const status = `${method} ${displayUrl(url)} answered ${reply.response.status}.`;
    if (!step.poll && !step.callback) return progress('succeeded', status, handle, response);
    const [poll, log, cancel] = [step.poll, step.log, step.cancel].map(
      (each) => each && renderUrl(each.url, response, url).href,
    );
    return progress('working', status, { ...handle, poll, log, cancel }, response);
  }

  async function poll(handle: Handle, ending: EndConditions): Promise<CallProgress> {
    const reply = await read(await sendFollowUp(handle, handle.poll!), handle.poll!);
    const { status } = reply.response;
    // A 429 or 5xx says nothing about the remote work, unless the step's conditions test the HTTP status.
    const conditions = `${ending.succeeded} ${ending.failed}`;
    const isOverloaded = (status === 429 || status >= 500) && !/response\.status/.test(conditions);
    // Truncated JSON cannot be parsed, so the conditions would never hold.
    if (reply.isCut && reply.response.ok && /response\.body[.[]/.test(conditions))
      return progress('failed', "A poll's reply is larger than 1 MB, so its fields cannot be read.", handle, {
        status,
      });
    const end = isOverloaded ? undefined : finalProgress(ending, handle, responseVariable(reply));
    if (end) return end;
    await throwUnlessOk(reply, displayUrl(handle.poll!));
    return { state: 'working', status: 'The work is going on.', handle, notBeforeMs: retryAfterMs(reply.response) };
  }

  return {
    prepare: async () => startRequest() && null,

    async start() {
      const { url, init } = startRequest();
      const reply = await read(await send(url, init), url);
      await throwUnlessOk(reply, displayUrl(url));
      return progressAfterStart(reply);
    },

    async lookUp() {
      if (!step.lookup) {
        if (step.idempotent ?? repeatableMethods.includes(method)) return undefined;
        const advice =
          'It was not sent again, as that could start the work twice. Tell the step how to look it up (`lookup`), or mark it as safe to send twice (`idempotent`).';
        throw new Fault(
          'outcome-unknown',
          `${method} ${displayUrl(renderUrl(step.url))} got no answer, so it is not known whether it was carried out. ${advice}`,
        );
      }
      const { url: base, handle } = startRequest();
      const url = renderUrl(step.lookup.url, undefined, base);
      const reply = await read(await sendFollowUp(handle, url.href), url);
      if (reply.response.status !== 404) await throwUnlessOk(reply, displayUrl(url));
      return isTrue(step.lookup.found, responseVariable(reply)) ? progressAfterStart(reply) : undefined;
    },

    async check(handle) {
      const callback = context.callback && { status: 200, body: context.callback.body as Json };
      if (callback && step.callback === true && !step.poll)
        return progress('succeeded', 'The callback came.', handle, callback);
      const end =
        callback && typeof step.callback === 'object' ? finalProgress(step.callback, handle, callback) : undefined;
      return end ?? (step.poll && poll(handle, step.poll));
    },

    delayMs: (polls) =>
      step.poll
        ? pollDelayMs(durationMs(step.poll.every), durationMs(step.poll.backoffTo ?? step.poll.every), polls)
        : callbackTimeoutMs,

    readLog: async (handle) =>
      handle.log ? readLogTail(await sendFollowUp(handle, handle.log), connection) : undefined,

    async cancel(handle) {
      if (!handle.cancel) return;
      const response = await sendFollowUp(handle, handle.cancel, step.cancel?.method?.toUpperCase() ?? 'POST');
      await throwUnlessOk(await read(response, handle.cancel), displayUrl(handle.cancel));
    },
  };
}
