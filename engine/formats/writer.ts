import type { Batch, Schema } from '../../core/columns/column.ts';
import type { Json } from '../../core/json.ts';
import type { FormatOptions } from '../../core/model/format-options.ts';

/** Batches in, bytes out. The pieces, in order, are the file; they may have any size, and the caller owns them. */
export interface Writer {
  /** Take all the pieces before the next call. */
  write(batch: Batch): Iterable<Uint8Array> | AsyncIterable<Uint8Array>;
  /** Called once, also when there were no batches. */
  finish(): Iterable<Uint8Array> | AsyncIterable<Uint8Array>;
  /** The rows that it holds back, if it ever does. Take them before a checkpoint. */
  flush?(): Iterable<Uint8Array> | AsyncIterable<Uint8Array>;
  /** Between batches: JSON from which a new writer continues these bytes. */
  checkpoint(): Json;
  /** What the user should know about the whole file, such as how many cells were guarded. */
  messages(): string[];
}

export type OpenWriter = (schema: Schema, options: FormatOptions, checkpoint?: Json, timeZone?: string) => Writer;
