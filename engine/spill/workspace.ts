import { randomUUID } from 'node:crypto';
import type { Batch } from '../../core/columns/column.ts';
import { batchBytes } from '../../core/columns/size.ts';
import { Fault } from '../../core/fault.ts';
import type { BlobStore } from '../blob-store.ts';
import { pack, unpack } from './pack.ts';

export type Batches = AsyncIterable<Batch>;

export interface WorkspaceOptions {
  store: BlobStore;
  /** Where scratch blobs go. Nothing is deleted here, since a retry may go back to an earlier checkpoint. */
  scratchPrefix: string;
  breathe(): Promise<void>;
  /** The rows that one step may hold. With its working copies and neighbours, a task peaks near six times this. */
  memoryBytes?: number;
  /** How many bytes of rows one invocation reads before it pauses; no limit if left out. */
  workBytes?: number;
}

export const defaultMemoryBytes = 8 * 2 ** 20;

/** A batch that was set aside: packed in memory while there is room, else a range of a scratch blob. */
export type Piece = { bytes: Uint8Array } | { key: string; offset: number; length: number };

/** A read from storage takes about as long as working through this many bytes, and an invocation has only so many. */
const bytesPerRead = 200_000;

class Pause extends Error {}

/**
 * The memory, scratch space and work budget of one invocation.
 *
 * Work that may be paused keeps all that it must remember in a plain `state` object, which `pack` can store. A pause
 * comes only out of `pausePoint`, which sources call before they give a batch. So a consumer has one duty: its state
 * is complete whenever it asks for the next batch. After a pause it is called afresh with that state.
 */
export class Workspace {
  readonly memoryBytes: number;
  readonly breathe: () => Promise<void>;
  readonly writes: Promise<void>[] = [];
  readonly #options: WorkspaceOptions;
  #spent = 0;
  #pinned = 0;
  #hasAdvanced = false;

  constructor(
    options: WorkspaceOptions,
    private readonly packed = { bytes: 0 },
  ) {
    this.#options = options;
    this.memoryBytes = options.memoryBytes ?? defaultMemoryBytes;
    this.breathe = options.breathe;
  }

  spend(bytes: number) {
    this.#spent += bytes;
  }

  async pausePoint() {
    // The first point is always passed, so that every invocation gets somewhere.
    if (this.#hasAdvanced && this.#spent >= (this.#options.workBytes ?? Number.POSITIVE_INFINITY)) throw new Pause();
    this.#hasAdvanced = true;
    await this.breathe();
  }

  /** What is left for tables that stay in memory while rows stream past. Packed pieces share this room. */
  get room() {
    return 2.5 * this.memoryBytes - this.#pinned - this.packed.bytes;
  }

  /** Takes from `room` until the plan has ended. */
  pin(bytes: number) {
    this.#pinned += bytes;
  }

  /** Lets a write go on beside the work. `resumable` waits for it before it returns. */
  meanwhile(write: Promise<void>) {
    // A failure surfaces when it is waited for.
    write.catch(() => {});
    this.writes.push(write);
  }

  unpin() {
    this.#pinned = 0;
  }

  async stow(batches: Batch[]): Promise<Piece[]> {
    const packs = batches.map(pack);
    const size = packs.reduce((sum, { length }) => sum + length, 0);
    if (size <= this.room || size === 0) {
      this.packed.bytes += size;
      return packs.map((bytes) => ({ bytes }));
    }
    const key = this.#newKey();
    const blob = new Uint8Array(size);
    let end = 0;
    const pieces = packs.splice(0).map((bytes) => {
      blob.set(bytes, end);
      end += bytes.length;
      return { key, offset: end - bytes.length, length: bytes.length };
    });
    await this.#options.store.put(key, blob);
    return pieces;
  }

  async load(piece: Piece): Promise<Batch> {
    const batch = unpack<Batch>('bytes' in piece ? piece.bytes : await read(this.#options, piece.key, piece));
    this.spend(Math.max(batchBytes(batch), 'key' in piece ? bytesPerRead : 1));
    return batch;
  }

  /** Says that these pieces will not be read again. */
  release(pieces: Piece[]) {
    for (const piece of pieces) if ('bytes' in piece) this.packed.bytes -= piece.bytes.length;
  }

  async save(state: unknown): Promise<string> {
    const key = this.#newKey();
    await this.#options.store.put(key, pack({ state, packed: this.packed }));
    return key;
  }

  // Random, so that an attempt that was given up but still runs cannot overwrite its successor's blobs.
  #newKey = () => this.#options.scratchPrefix + randomUUID();
}

async function read({ store }: WorkspaceOptions, key: string, range?: { offset: number; length: number }) {
  const bytes = await store.get(key, range && { offset: range.offset, length: range.length });
  if (bytes) return bytes;
  throw new Fault('scratch-lost', 'The intermediate results of this step are gone. Run it again.');
}

/** Runs `work` until it ends or the budget does. Pass the `checkpoint` (a blob's key) to the next call to go on. */
export async function resumable<State extends object, Result>(
  options: WorkspaceOptions,
  checkpoint: string | undefined,
  work: (state: Partial<State>, workspace: Workspace) => Promise<Result>,
  beforePause?: (state: Partial<State>) => Promise<void>,
): Promise<{ result: Result } | { checkpoint: string }> {
  const { state, packed } = checkpoint
    ? unpack<{ state: Partial<State>; packed: { bytes: number } }>(await read(options, checkpoint))
    : { state: {}, packed: undefined };
  const workspace = new Workspace(options, packed);
  try {
    return { result: await work(state, workspace) };
  } catch (error) {
    if (!(error instanceof Pause)) throw error;
    await beforePause?.(state);
    return { checkpoint: await workspace.save(state) };
  } finally {
    await Promise.all(workspace.writes);
  }
}

/** The part of a state that belongs to one piece of work, filled in from `initial` the first time. */
export function stateOf<State extends object>(slot: object, initial: State): State {
  return Object.assign(slot, { ...initial, ...slot });
}
