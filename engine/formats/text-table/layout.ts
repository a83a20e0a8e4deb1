import { Fault } from '../../../core/fault.ts';
import type { ParseOptions } from '../../../core/model/parse-options.ts';
import { findHeader, isFilled } from '../../typing/header.ts';
import { maxRowBytes } from '../reader.ts';
import { wrongEncoding } from '../utf8-stream.ts';
import { type FindSyntax, type Place, type Splitter, sampleRows } from './splitter.ts';
import { lineEndFrom, pastLineEnd, type Text, type TextWindow } from './text-window.ts';

const sampleBytes = 1 << 16;
const sampledRows = 64;
/** A sample grows until it holds this many rows, or its size reaches the limit on one. */
const fewestRows = 8;

/** What the start of a file says about the rest. */
export interface Layout {
  splitter: Splitter;
  names: string[];
  /** What most cells of each column are spelled as; zero for text. */
  kinds: number[];
  /** Empty columns to the left of the table. */
  margin: number;
  /** The header as written, where a row that repeats it cannot be data. */
  headerBytes?: Uint8Array;
  bodyOffset: number;
  bodyLine: number;
  /** The user's options over those that the syntax implies. */
  options: ParseOptions;
  guesses: ParseOptions;
  messages: string[];
}

export const rowTooLong = (line: number) =>
  new Fault('row-too-long', `The row on line ${line} is longer than the limit of ${maxRowBytes >> 20} MB.`);

async function skipLines(window: TextWindow, count: number): Promise<void> {
  for (let left = count; left > 0 && (window.length > 0 || !window.final); ) {
    await window.fill(sampleBytes);
    // A carriage return in the last byte may be half of a line end.
    const known = window.final ? window.length : window.length - 1;
    let at = 0;
    for (; left > 0 && at < known; left--) {
      at = lineEndFrom(window.bytes, at);
      if (at >= known) {
        at = known;
        break;
      }
      at = pastLineEnd(window.bytes, at);
    }
    window.drop(Math.min(at, window.length));
  }
}

/** UTF-16 with no byte order mark is valid UTF-8 with a zero in every other byte. */
function isRiddledWithZeros({ bytes, length }: Text): boolean {
  const first = bytes.subarray(0, Math.min(length, 16));
  return first.filter((byte) => byte === 0).length * 3 > first.length;
}

/** The same for every reading of a file, however its bytes arrive, so that a resumed one can work it out again. */
export async function findLayout(
  name: string,
  window: TextWindow,
  given: ParseOptions,
  findSyntax: FindSyntax,
): Promise<Layout> {
  await window.fill(sampleBytes);
  if (isRiddledWithZeros(window)) throw wrongEncoding(name, 1, given.encoding ?? 'utf-8');
  if (window.bytes[0] === 0xef && window.bytes[1] === 0xbb && window.bytes[2] === 0xbf) window.drop(3);
  await skipLines(window, given.skipLines ?? 0);
  const first: Place = { at: 0, line: 1 + (given.skipLines ?? 0) };

  for (let wanted = sampleBytes; ; wanted = Math.min(wanted * 4, maxRowBytes + sampleBytes)) {
    await window.fill(wanted);
    const { splitter, start, implied, guesses } = findSyntax(window, first, given);
    const { cells, places, fault } = sampleRows(splitter, window, start, sampledRows);
    const filled = cells.filter((row) => row.some(isFilled)).length;
    const isEnough = filled >= fewestRows || (cells.length > sampleBytes / 2 && filled > 0) || fault;
    if (!isEnough && !window.final && wanted <= maxRowBytes && cells.length <= sampleBytes) continue;
    if (filled === 0 && !given.columnNames) {
      if (fault || (cells.length === 0 && !window.final)) throw fault ?? rowTooLong(start.line);
      throw new Fault(
        'empty-file',
        `"${name}" is empty${given.skipLines ? ' after the skipped lines' : ''}: it has no header and no rows.`,
      );
    }

    const options = { ...implied, ...given };
    const { names, kinds, margin, firstHeaderRow, firstDataRow, ...header } = findHeader(cells, options);
    const top = places[firstHeaderRow]!;
    const body = places[firstDataRow]!;
    const canRepeat = firstDataRow > firstHeaderRow && kinds.some(Boolean);
    return {
      splitter,
      names: names.slice(margin),
      kinds: kinds.slice(margin),
      margin,
      headerBytes: canRepeat ? window.bytes.slice(top.at, lineEndFrom(window.bytes, top.at)) : undefined,
      bodyOffset: window.offset + Math.min(body.at, window.length),
      bodyLine: body.line,
      options,
      guesses: { ...guesses, ...header.guesses, ...(header.guesses.skipLines && { skipLines: top.line - 1 }) },
      messages: header.messages,
    };
  }
}
