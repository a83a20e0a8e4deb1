import { connect } from 'cloudflare:sockets';
import { Duplex } from 'node:stream';
import { reachableHost } from '../../core/private-address.ts';
import { messageOf, unreachable } from './faults.ts';
import { connectTimeoutMs, within } from './patience.ts';

/** A query may say nothing for as long as an invocation lasts. */
const silenceMs = 15 * 60_000;

/** A guarded TCP connection, as the Node stream that client libraries take. It reads no faster than it is read. */
export class Wire extends Duplex {
  #socket: Socket;
  #reader!: ReadableStreamBYOBReader;
  #writer!: WritableStreamDefaultWriter;
  #buffer = new ArrayBuffer(1 << 16);
  #reading: Promise<Uint8Array | undefined> | undefined;
  /** No read may be pending when TLS starts, so only this many are made before it. */
  #readsLeft: number;
  #isTakenOver = false;
  #hasHeard = false;
  /** One timer for all reads: a timer for each would cost more than the read. */
  readonly #watchdog = setInterval(() => {
    if (!this.#hasHeard) this.destroy(new Error('the other side fell silent.'));
    this.#hasHeard = false;
  }, silenceMs);
  #failWrite: ((error: Error) => void) | undefined;

  static async open(host: string, port: number, allowedHosts: string | undefined, startsTls = false): Promise<Wire> {
    const address = `${reachableHost(host, port, allowedHosts)}:${port}`;
    let socket: Socket | undefined;
    try {
      socket = connect(address, { secureTransport: startsTls ? 'starttls' : 'off', allowHalfOpen: false });
      socket.closed.catch(() => {});
      await within(connectTimeoutMs, socket.opened);
      return new Wire(socket, startsTls);
    } catch (error) {
      socket?.close().catch(() => {});
      throw unreachable(address, messageOf(error));
    }
  }

  private constructor(socket: Socket, startsTls: boolean) {
    super({ allowHalfOpen: false });
    this.#socket = socket;
    this.#readsLeft = startsTls ? 1 : Number.POSITIVE_INFINITY;
    this.#attach();
    // Whoever is waiting on the connection hears of a failure from its own call.
    this.on('error', () => {}).on('end', () => this.destroy());
  }

  #attach() {
    this.#reader = this.#socket.readable.getReader({ mode: 'byob' });
    this.#writer = this.#socket.writable.getWriter();
  }

  /** The next bytes, or undefined at the end. They are good until the next call. */
  receive(): Promise<Uint8Array | undefined> {
    this.#reading ??= this.#reader.read(new Uint8Array(this.#buffer)).then(({ value, done }) => {
      this.#reading = undefined;
      this.#hasHeard = true;
      if (done) return undefined;
      this.#buffer = value.buffer as ArrayBuffer;
      return value;
    });
    return this.#reading;
  }

  send(bytes: Uint8Array | string): Promise<void> {
    return new Promise((resolve, reject) => this.write(bytes, (error) => (error ? reject(error) : resolve())));
  }

  async startTls() {
    await this.send('');
    this.#reader.releaseLock();
    this.#writer.releaseLock();
    this.#socket = this.#socket.startTls();
    this.#socket.closed.catch(() => {});
    this.#attach();
    await within(connectTimeoutMs, this.#socket.opened);
    this.#readsLeft = Number.POSITIVE_INFINITY;
    if (this.readableFlowing) this._read();
  }

  /** Takes the connection from its library for good, so that a large answer is read as bytes and not row by row. */
  async *takeOver(sendRequest: () => void): AsyncIterable<Uint8Array> {
    this.#isTakenOver = true;
    sendRequest();
    for (let chunk = await this.receive(); chunk; chunk = await this.receive()) yield chunk;
  }

  override _read() {
    if (this.#isTakenOver || this.#readsLeft-- <= 0) return;
    this.receive().then(
      (chunk) => this.#isTakenOver || this.push(chunk ? Buffer.from(chunk) : null),
      (error) => this.destroy(error),
    );
  }

  override _write(bytes: Uint8Array, _encoding: string, done: (error?: Error) => void) {
    new Promise<void>((resolve, reject) => {
      this.#failWrite = reject;
      if (bytes.length === 0) resolve();
      else this.#writer.write(bytes).then(resolve, reject);
    }).then(() => done(), done);
  }

  override _writev(pieces: { chunk: Uint8Array }[], done: (error?: Error) => void) {
    this._write(Buffer.concat(pieces.map(({ chunk }) => chunk)), 'buffer', done);
  }

  override _final(done: () => void) {
    done();
    this.destroy();
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void) {
    clearInterval(this.#watchdog);
    // The runtime never settles a write that was under way when the other side left.
    this.#failWrite?.(error ?? new Error('the other side closed it.'));
    this.#socket.close().catch(() => {});
    done(error);
  }
}
