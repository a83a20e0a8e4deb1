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
export interface Piece {
  place: Uint8Array | { key: string; offset: number; length: number };
}

/** A read from storage takes about as long as working through this many bytes, and an invocation has only so many. */
const bytesPerRead = 200_000;

const sizeOf = (pieces: Piece[]) => pieces.reduce((sum, { place }) => sum + place.length, 0);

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
  /** The pieces that are in memory, and their size. */
  readonly #kept = new Set<Piece>();
  #keptBytes = 0;

  constructor(options: WorkspaceOptions) {
    this.#options = options;
    this.memoryBytes = options.memoryBytes ?? defaultMemoryBytes;
    this.breathe = options.breathe;
  }

  spend(bytes: number) {
    this.#spent += bytes;
  }

  async pausePoint(skipsBreath = false) {
    // The first point is always passed, so that every invocation gets somewhere.
    if (this.#hasAdvanced && this.#spent >= (this.#options.workBytes ?? Number.POSITIVE_INFINITY)) throw new Pause();
    this.#hasAdvanced = true;
    if (!skipsBreath) await this.breathe();
  }

  /** What is left for tables that stay in memory while rows stream past. Packed pieces share this room. */
  get room() {
    return 2.5 * this.memoryBytes - this.#pinned - this.#keptBytes;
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
    const pieces = batches.map((batch): Piece => ({ place: pack(batch) }));
    const size = sizeOf(pieces);
    if (size > Math.max(0, this.room)) await this.#store(pieces);
    else {
      this.#keptBytes += size;
      for (const piece of pieces) this.#kept.add(piece);
    }
    return pieces;
  }

  async load({ place }: Piece): Promise<Batch> {
    const isKept = place instanceof Uint8Array;
    const batch = unpack<Batch>(isKept ? place : await read(this.#options, place.key, place));
    this.spend(Math.max(batchBytes(batch), isKept ? 1 : bytesPerRead));
    return batch;
  }

  /** Says that these pieces will not be read again. */
  release(pieces: Piece[]) {
    for (const piece of pieces) if (this.#kept.delete(piece)) this.#keptBytes -= piece.place.length;
  }

  async save(state: unknown): Promise<string> {
    // A few at a time, since packing them with the state would hold them all twice.
    const some: Piece[] = [];
    for (const piece of this.#kept) {
      some.push(piece);
      if (sizeOf(some) >= this.memoryBytes / 2) await this.#store(some.splice(0));
    }
    const key = this.#newKey();
    await Promise.all([some.length > 0 && this.#store(some), this.#options.store.put(key, pack(state))]);
    return key;
  }

  /** Moves pieces from memory into one blob. They point to it at once, before it is written. */
  #store(pieces: Piece[]): Promise<void> {
    const key = this.#newKey();
    const blob = new Uint8Array(sizeOf(pieces));
    let offset = 0;
    for (const piece of pieces) {
      const { length } = piece.place;
      blob.set(piece.place as Uint8Array, offset);
      piece.place = { key, offset, length };
      offset += length;
    }
    return this.#options.store.put(key, blob);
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
  const state = checkpoint ? unpack<Partial<State>>(await read(options, checkpoint)) : {};
  const workspace = new Workspace(options);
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
