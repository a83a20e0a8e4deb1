import type { WorkerEntrypoint } from 'cloudflare:workers';
import type { AsyncLocalStorage } from 'node:async_hooks';
import type { JsonCell } from '../../core/columns/cell.ts';
import type { scriptLimits } from '../../core/model/script-step.ts';
import type { AskTask, ScriptEnding, ScriptInput } from '../../core/runs/script-protocol.ts';

interface Supplies {
  Entrypoint: typeof WorkerEntrypoint;
  Storage: typeof AsyncLocalStorage;
  base64: { encode(bytes: ArrayBuffer): string; decode(text: string): Uint8Array };
  exact(digits: string): unknown;
  limits: typeof scriptLimits;
  load(): Promise<{ default?: unknown }>;
}

/**
 * What surrounds a script inside its isolate. This function is sent there as source text, so it may use nothing from
 * outside itself. It is a convenience and no guard: the task checks each question again.
 */
export function harness({ Entrypoint, Storage, base64, exact, limits, load }: Supplies) {
  type Ask = <Answer>(question: object) => Promise<Answer>;
  type Say = (...parts: unknown[]) => void;
  const writeLength = 1_000_000;

  const plainJson = (_: string, value: unknown) => {
    if (typeof value === 'bigint') return String(value);
    if (value instanceof Map) return Object.fromEntries(value);
    return value instanceof Set ? [...value] : value;
  };

  function shown(part: unknown): string {
    if (typeof part !== 'object' || part === null || part instanceof Error) return String(part);
    try {
      return JSON.stringify(part, plainJson);
    } catch {
      return Object.prototype.toString.call(part);
    }
  }

  function loggerOf(ask: Ask, { levels }: ScriptInput): Record<string, Say> {
    let lines = 0;
    const log = Object.fromEntries(
      levels.map(([level, isKept]): [string, Say] => [
        level,
        (...parts) => {
          if (!isKept || lines++ > limits.logLines) return;
          void ask({ type: 'log', level, message: parts.map(shown).join(' ').slice(0, limits.lineLength) });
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

  function dataOf(ask: Ask, { writes }: ScriptInput) {
    const unsent = new Map<string, string>();
    let sending: unknown;
    function send(dataset: string) {
      sending = ask({ type: 'write', dataset, lines: unsent.get(dataset) });
      unsent.delete(dataset);
    }

    async function* batches(dataset: string, options: { columns?: string[]; batchSize?: number } = {}) {
      for (let offset = 0, isLast = false; !isLast; ) {
        type Piece = { names: string[]; columns: JsonCell[][]; rowCount: number; isLast: boolean };
        const piece = await ask<Piece>({ ...options, type: 'read', dataset, offset });
        const { names, columns, rowCount } = piece;
        // Own members from the start, so that a column named __proto__ is one like any other.
        const blank = Object.fromEntries<JsonCell>(names.map((name) => [name, null]));
        const rows = Array.from({ length: rowCount }, (_, at) => {
          const row = { ...blank };
          for (let column = 0; column < names.length; column++) row[names[column]!] = columns[column]![at]!;
          return row;
        });
        offset += rowCount;
        isLast = piece.isLast;
        if (rowCount > 0) yield rows;
      }
    }

    const data = {
      batches,
      describe: (dataset: string) => ask({ type: 'describe', dataset }),
      async read(dataset: string, options?: { columns?: string[] }) {
        const all = [];
        for await (const rows of batches(dataset, options)) all.push(rows);
        return all.flat();
      },
      /** It throws at once, so that a write which is not awaited cannot fail unseen. */
      write(dataset: string, rows: Iterable<unknown>) {
        if (!writes.includes(dataset)) throw new Error(`To write "${dataset}", add it to the step's "writes".`);
        if (typeof rows !== 'object' || !rows?.[Symbol.iterator])
          throw new TypeError('Give data.write a list of rows.');
        const texts = Array.from(rows, rowText);
        if (!unsent.has(dataset)) unsent.set(dataset, '');
        for (const text of texts) {
          const lines = `${unsent.get(dataset) ?? ''}${text}\n`;
          unsent.set(dataset, lines);
          if (lines.length >= writeLength) send(dataset);
        }
        return Promise.resolve(sending).then(() => {});
      },
    };
    return { data, flush: () => [...unsent.keys()].map(send) };
  }

  async function fetchBy(ask: Ask, request: Request): Promise<Response> {
    const { url, method, redirect, signal } = request;
    const bytes = request.body && (await request.arrayBuffer());
    if (bytes && bytes.byteLength > limits.bodyBytes)
      throw new RangeError(`A request has at most ${limits.bodyBytes >> 20} MB.`);
    signal.throwIfAborted();
    const headers = [...request.headers];
    const { body, ...head } = await Promise.race([
      ask<ResponseInit & { body: string; url: string }>({
        type: 'fetch',
        ...{ url, method, redirect, headers, body: bytes ? base64.encode(bytes) : undefined },
      }),
      new Promise<never>((_, reject) => signal.addEventListener('abort', () => reject(signal.reason))),
    ]);
    return Object.defineProperty(new Response(body ? base64.decode(body) : null, head), 'url', { value: head.url });
  }

  // Runs of one script share the isolate, so the globals must find the run that calls them.
  const current = new Storage<{ ask: Ask; log: Record<string, Say> }>();
  const relayed = (method: string) => [method, (...parts: unknown[]) => current.getStore()?.log[method]?.(...parts)];
  Object.assign(globalThis.console, Object.fromEntries(['debug', 'log', 'info', 'warn', 'error'].map(relayed)));
  Object.defineProperty(globalThis, 'caches', { value: undefined });
  globalThis.fetch = async (resource, init) => {
    const run = current.getStore();
    if (!run) throw new Error('Call fetch inside the exported function.');
    return fetchBy(run.ask, new Request(resource, init));
  };

  return class extends Entrypoint {
    async run(input: ScriptInput, askTask: AskTask): Promise<ScriptEnding> {
      const unanswered = new Set<Promise<string>>();
      const ask: Ask = async (question) => {
        const asked = askTask(JSON.stringify(question));
        unanswered.add(asked);
        const { value, refusal } = JSON.parse(await asked.finally(() => unanswered.delete(asked)));
        if (refusal) throw Object.assign(new Error(refusal.message), { code: refusal.code });
        return value;
      };
      const log = loggerOf(ask, input);
      const { data, flush } = dataOf(ask, input);
      // With nothing pending, the runtime would end a script that waits for ever before its timeout does.
      const pending = setInterval(() => {}, 60_000);
      try {
        const { default: main } = await current.run({ ask, log }, load);
        if (typeof main !== 'function')
          return { type: 'threw', message: 'A script must export a function: export default async () => { … }' };
        const { params, variables } = input;
        const value = await current.run({ ask, log }, () => main({ params, variables, log, logger: log, data }));
        flush();
        return { type: 'returned', value: JSON.stringify(value, plainJson) ?? 'null' };
      } catch (thrown) {
        const stack = thrown instanceof Error ? `\n\0${thrown.stack?.replace(thrown.message, '')}` : '';
        return {
          type: 'threw',
          message: shown(thrown).slice(0, limits.lineLength) + stack.slice(0, limits.lineLength),
        };
      } finally {
        await Promise.allSettled(unanswered);
        clearInterval(pending);
      }
    }
  };
}
