import type { WorkerEntrypoint } from 'cloudflare:workers';
import type { AsyncLocalStorage } from 'node:async_hooks';
import type { JsonCell } from '../../core/columns/cell.ts';
import type { scriptLimits } from '../../core/model/script-options.ts';
import type { CallTask, ScriptInput, ScriptOutcome } from '../../core/runs/script-protocol.ts';

type CallHost = <Result>(call: object) => Promise<Result>;
type LogMethod = (...parts: unknown[]) => void;

/** The link from one execution of a user's script to its host: the task that logs, fetches, reads and writes for it. */
interface HostLink {
  callHost: CallHost;
  /** Keeps the execution from ending before `work` settles, whether or not the script awaits it. */
  track<Result>(work: Promise<Result>): Promise<Result>;
  settle(): Promise<void>;
}

interface Dependencies {
  Entrypoint: typeof WorkerEntrypoint;
  Storage: typeof AsyncLocalStorage;
  base64: { encode(bytes: ArrayBuffer): string; decode(text: string): Uint8Array };
  exact(digits: string): unknown;
  limits: typeof scriptLimits;
  load(): Promise<{ default?: unknown }>;
}

/**
 * Builds the entrypoint that runs a script in its isolate and provides its API. This function is sent there as source
 * text, so it may use nothing outside itself. It is not a security boundary: the task validates each call again.
 */
export function createEntrypoint({ Entrypoint, Storage, base64, exact, limits, load }: Dependencies) {
  const writeLength = 1_000_000;
  const linesPerCall = 200;

  const plainJson = (_: string, value: unknown) => {
    if (typeof value === 'bigint') return String(value);
    if (value instanceof Map) return Object.fromEntries(value);
    return value instanceof Set ? [...value] : value;
  };

  function formatLogValue(part: unknown): string {
    if (typeof part !== 'object' || part === null || part instanceof Error) return String(part);
    try {
      return JSON.stringify(part, plainJson);
    } catch {
      return Object.prototype.toString.call(part);
    }
  }

  function createLogger({ callHost, track }: HostLink, { levels }: ScriptInput): Record<string, LogMethod> {
    const unsent: [level: string, message: string][] = [];
    let count = 0;
    let isSending = false;
    async function send() {
      isSending = true;
      while (unsent.length > 0) await callHost({ type: 'log', lines: unsent.splice(0, linesPerCall) });
      isSending = false;
    }
    const log = Object.fromEntries(
      levels.map(([level, isKept]): [string, LogMethod] => [
        level,
        (...parts) => {
          if (!isKept || count++ > limits.logLines) return;
          unsent.push([level, parts.map(formatLogValue).join(' ').slice(0, limits.lineLength)]);
          if (!isSending) track(send());
        },
      ]),
    );
    return { ...log, warn: log.warning!, log: log.info! };
  }

  function rowText(row: unknown): string {
    if (typeof row !== 'object' || row === null || Array.isArray(row))
      throw new TypeError('A row must be an object, with a member for each column.');
    let text: string;
    try {
      text = JSON.stringify(row);
    } catch {
      text = JSON.stringify(row, (_, value) => (typeof value === 'bigint' ? exact(String(value)) : value));
    }
    if (text.length > limits.rowLength) throw new RangeError(`A row has at most ${limits.rowLength} characters.`);
    return text;
  }

  function createDataApi({ callHost, track }: HostLink, { writes }: ScriptInput) {
    const unsent = new Map<string, string>();
    let sending = Promise.resolve();
    /** Sends one write at a time, so that rows which the script does not await queue up here and not in the task. */
    function send(dataset: string) {
      const lines = unsent.get(dataset);
      sending = track(sending.then(() => callHost({ type: 'write', dataset, lines })));
      unsent.delete(dataset);
    }

    async function* batches(dataset: string, options: { columns?: string[]; batchSize?: number } = {}) {
      for (let offset = 0, isLast = false; !isLast; ) {
        type ColumnBatch = { names: string[]; columns: JsonCell[][]; rowCount: number; isLast: boolean };
        const batch = await track(callHost<ColumnBatch>({ ...options, type: 'read', dataset, offset }));
        const { names, columns, rowCount } = batch;
        // Define the members first, so that a column named __proto__ behaves like any other.
        const blank = Object.fromEntries<JsonCell>(names.map((name) => [name, null]));
        const rows = Array.from({ length: rowCount }, (_, at) => {
          const row = { ...blank };
          for (let column = 0; column < names.length; column++) row[names[column]!] = columns[column]![at]!;
          return row;
        });
        offset += rowCount;
        isLast = batch.isLast;
        if (rowCount > 0) yield rows;
      }
    }

    const data = {
      batches,
      describe: (dataset: string) => track(callHost({ type: 'describe', dataset })),
      async read(dataset: string, options?: { columns?: string[] }) {
        const all = [];
        for await (const rows of batches(dataset, options)) all.push(rows);
        return all.flat();
      },
      /** Throws synchronously, so that a write which is not awaited cannot fail unnoticed. */
      write(dataset: string, rows: Iterable<unknown>) {
        if (!writes.includes(dataset))
          throw new Error(`To write "${dataset}", add it to the datasets that the step writes.`);
        if (typeof rows !== 'object' || !rows?.[Symbol.iterator])
          throw new TypeError('Give data.write a list of rows.');
        const texts = Array.from(rows, rowText);
        if (!unsent.has(dataset)) unsent.set(dataset, '');
        for (const text of texts) {
          const lines = `${unsent.get(dataset) ?? ''}${text}\n`;
          unsent.set(dataset, lines);
          if (lines.length >= writeLength) send(dataset);
        }
        return sending;
      },
    };
    return { data, flush: () => [...unsent.keys()].map(send) };
  }

  async function fetchThroughHost(callHost: CallHost, request: Request): Promise<Response> {
    const { url, method, redirect, signal } = request;
    const bytes = request.body && (await request.arrayBuffer());
    if (bytes && bytes.byteLength > limits.bodyBytes)
      throw new RangeError(`A request has at most ${limits.bodyBytes >> 20} MB.`);
    signal.throwIfAborted();
    const headers = [...request.headers];
    const { body, ...head } = await Promise.race([
      callHost<ResponseInit & { body: string; url: string }>({
        type: 'fetch',
        ...{ url, method, redirect, headers, body: bytes ? base64.encode(bytes) : undefined },
      }),
      new Promise<never>((_, reject) => signal.addEventListener('abort', () => reject(signal.reason))),
    ]);
    return Object.defineProperty(new Response(body ? base64.decode(body) : null, head), 'url', { value: head.url });
  }

  // Executions share the isolate, so `console` and `fetch` look up the current one. None exists during module load.
  const current = new Storage<HostLink & { log: Record<string, LogMethod>; uncaught: Map<unknown, unknown> }>();
  const loggedOnLoad: [method: string, parts: unknown[]][] = [];
  for (const method of ['debug', 'log', 'info', 'warn', 'error'] as const) {
    globalThis.console[method] = (...parts: unknown[]) => {
      const run = current.getStore();
      if (run) run.log[method]!(...parts);
      else if (loggedOnLoad.length <= limits.logLines) loggedOnLoad.push([method, parts]);
    };
  }
  addEventListener(
    'unhandledrejection',
    ({ promise, reason }) => void current.getStore()?.uncaught.set(promise, reason),
  );
  addEventListener('rejectionhandled', ({ promise }) => void current.getStore()?.uncaught.delete(promise));
  Object.defineProperty(globalThis, 'caches', { value: undefined });
  globalThis.fetch = async (resource, init) => {
    const run = current.getStore();
    if (!run) throw new Error('Call fetch inside the exported function.');
    return run.track(fetchThroughHost(run.callHost, new Request(resource, init)));
  };

  function createHostLink(callTask: CallTask): HostLink {
    const unfinished = new Set<Promise<unknown>>();
    return {
      async callHost(call) {
        const { value, error } = JSON.parse(await callTask(JSON.stringify(call)));
        if (error) throw Object.assign(new Error(error.message), { code: error.code });
        return value;
      },
      async track(work) {
        let finish = () => {};
        // A second listener on `work` would remove the script's line from the stacks of its errors.
        const finished = new Promise<void>((resolve) => {
          finish = resolve;
        });
        unfinished.add(finished);
        try {
          return await work;
        } finally {
          unfinished.delete(finished);
          finish();
        }
      },
      async settle() {
        while (unfinished.size > 0) {
          await Promise.all(unfinished);
          // Callbacks of the finished work may start more.
          await scheduler.wait(0);
        }
      },
    };
  }

  return class extends Entrypoint {
    async run(input: ScriptInput, askTask: CallTask): Promise<ScriptOutcome> {
      const link = createHostLink(askTask);
      const log = createLogger(link, input);
      const { data, flush } = createDataApi(link, input);
      // Without a pending timer, the runtime would cancel a script that waits forever before the script's timeout.
      const pending = setInterval(() => {}, 60_000);
      try {
        const { default: main } = await load().finally(() => {
          for (const [method, parts] of loggedOnLoad.splice(0)) log[method]!(...parts);
        });
        if (typeof main !== 'function')
          return { type: 'threw', message: 'A script must export a function: export default async () => { … }' };
        const { params, variables } = input;
        const uncaught = new Map<unknown, unknown>();
        const value = await current.run({ ...link, log, uncaught }, () =>
          main({ params, variables, log, logger: log, data }),
        );
        await link.settle();
        // The runtime reports unhandled rejections one tick later.
        await scheduler.wait(0);
        if (uncaught.size > 0) throw [...uncaught.values()][0];
        flush();
        return { type: 'returned', value: JSON.stringify(value, plainJson) ?? 'null' };
      } catch (thrown) {
        // The NUL marks where the stack starts, since a message may have lines of its own.
        const stack = thrown instanceof Error ? `\n\0${thrown.stack?.replace(thrown.message, '')}` : '';
        return {
          type: 'threw',
          message: formatLogValue(thrown).slice(0, limits.lineLength) + stack.slice(0, limits.lineLength),
        };
      } finally {
        await link.settle();
        clearInterval(pending);
      }
    }
  };
}
