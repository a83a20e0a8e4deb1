import type { ChangeKind, Changes } from '../core/changes.ts';

const ticketLifeMs = 30_000;
/** A socket gets no updates after this long, so that it cannot outlast a user's access. The portal reconnects. */
const socketLifeMs = 15 * 60_000;
const batchMs = 100;
const maxNames = 200;
const maxSockets = 500;

/** The WebSockets that send a tenant's changes to open portals. They hibernate, so an idle one costs nothing. */
export class Watchers {
  readonly #state: DurableObjectState;
  readonly #tickets = new Set<string>();
  #pending: Record<ChangeKind, Set<string>> | undefined;

  constructor(state: DurableObjectState) {
    this.#state = state;
    state.setWebSocketAutoResponse(new WebSocketRequestResponsePair('ping', 'pong'));
  }

  /** A browser cannot send a key with a socket, so it trades the key for a ticket that works once. */
  issueTicket(): string {
    const ticket = crypto.randomUUID();
    this.#tickets.add(ticket);
    setTimeout(() => this.#tickets.delete(ticket), ticketLifeMs);
    return ticket;
  }

  accept(ticket: string | null): Response {
    if (!this.#tickets.delete(ticket ?? '')) return new Response(null, { status: 401 });
    if (this.#state.getWebSockets().length >= maxSockets) return new Response(null, { status: 429 });
    const { 0: client, 1: server } = new WebSocketPair();
    this.#state.acceptWebSocket(server);
    server.serializeAttachment(Date.now() + socketLifeMs);
    return new Response(null, { status: 101, webSocket: client, headers: { 'sec-websocket-protocol': 'millrace' } });
  }

  /** Closes every socket when somebody loses access. Those who still have access reconnect with a new ticket. */
  disconnectAll() {
    this.#tickets.clear();
    for (const socket of this.#open()) socket.close(1000, 'Ask for a new ticket.');
  }

  #open() {
    return this.#state.getWebSockets().filter(({ readyState }) => readyState === WebSocket.OPEN);
  }

  broadcast(changed: [ChangeKind, string][]) {
    if (changed.length === 0) return;
    if (!this.#pending) {
      if (this.#state.getWebSockets().length === 0) return;
      this.#pending = {
        runs: new Set(),
        jobs: new Set(),
        datasets: new Set(),
        settings: new Set(),
        lostDrafts: new Set(),
      };
      setTimeout(() => this.#send(), batchMs);
    }
    for (const [kind, name] of changed) this.#pending[kind].add(name);
  }

  #send() {
    const listed = (names: Set<string>) => (names.size > maxNames ? 'all' : [...names]);
    const { runs, jobs, datasets, settings, lostDrafts } = this.#pending!;
    const text = JSON.stringify({
      runs: listed(runs),
      jobs: listed(jobs),
      datasets: listed(datasets),
      settings: listed(settings),
      lostDrafts: listed(lostDrafts),
    } satisfies Changes);
    this.#pending = undefined;
    for (const socket of this.#open()) {
      if (Date.now() < socket.deserializeAttachment()) socket.send(text);
      else socket.close(1000, 'Ask for a new ticket.');
    }
  }
}
