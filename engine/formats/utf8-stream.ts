import { Buffer, isAscii, isUtf8 } from 'node:buffer';
import { Fault } from '../../core/fault.ts';
import { withOption } from '../../core/remedy.ts';
import type { ByteSource } from '../byte-source.ts';
import { hasSignature } from './containers/sources.ts';

const utf8Mark = '\xef\xbb\xbf';

/** Small enough to search byte by byte once it is known to hold a bad one. */
const pieceBytes = 1 << 16;

export function strictDecoder(encoding: string) {
  try {
    return new TextDecoder(encoding, { fatal: true, ignoreBOM: true });
  } catch {
    throw new Fault(
      'unknown-encoding',
      `"${encoding}" is not a known encoding. Set the encoding option to one such as utf-8, windows-1252 or utf-16le.`,
    );
  }
}

const readAs = (encoding: string) => withOption(`Read the file as ${encoding}`, { encoding });

/** UTF-16 starts with a byte order mark, or has a zero beside each separator and line end. */
function utf16Of(head: Uint8Array): string | undefined {
  if (hasSignature(head, '\xff\xfe')) return 'utf-16le';
  if (hasSignature(head, '\xfe\xff')) return 'utf-16be';
  const zerosAt = (parity: number) => head.filter((byte, at) => byte === 0 && at % 2 === parity).length;
  return head.includes(0) ? (zerosAt(1) >= zerosAt(0) ? 'utf-16le' : 'utf-16be') : undefined;
}

/** The refusal of a file whose first bytes are `head`. It offers the encoding that is likeliest, and never takes it. */
export function wrongEncoding(name: string, line: number, encoding: string, head: Uint8Array): Fault {
  const likely = utf16Of(head.subarray(0, 1024)) ?? 'windows-1252';
  return new Fault(
    'wrong-encoding',
    `Line ${line} of "${name}" is not valid ${encoding} text. Set the encoding option to the one that the file was saved in, such as windows-1252 or utf-16le.`,
    { remedies: likely === strictDecoder(encoding).encoding ? undefined : [readAs(likely)] },
  );
}

async function* pieces(source: ByteSource, offset: number): AsyncGenerator<Uint8Array> {
  for await (const chunk of source.stream(offset))
    for (let at = 0; at < chunk.length; at += pieceBytes) yield chunk.subarray(at, at + pieceBytes);
}

/** Reads again to find the line of the first bad byte, which lies at or after `good`. */
async function locate(source: ByteSource, encoding: string, good: number): Promise<Fault> {
  const decoder = strictDecoder(encoding);
  let line = 1;
  let previous = 0;
  let offset = 0;
  async function fault() {
    const refusal = wrongEncoding(source.name, line, encoding, await source.read(0, Math.min(source.size, 1024)));
    // One bad byte in UTF-8 is damage, and another encoding would garble all the rest.
    const isDamaged = decoder.encoding === 'utf-8' && (await likenessToUtf8(source)) !== 'none';
    return isDamaged
      ? new Fault(refusal.code, `${refusal.message} Other text in it is utf-8, so it may mix two.`)
      : refusal;
  }
  for await (const piece of pieces(source, 0)) {
    for (let at = 0, step = 0; at < piece.length; at += step) {
      step = Math.max(1, good - offset - at);
      const text = tryDecode(decoder, piece.subarray(at, at + step));
      if (text === undefined) return fault();
      for (let index = 0; index < text.length; index++) {
        const unit = text.charCodeAt(index);
        if (unit === 0x0d || (unit === 0x0a && previous !== 0x0d)) line++;
        previous = unit;
      }
    }
    offset += piece.length;
  }
  return fault();
}

/** Without bytes, it ends the stream. */
function tryDecode(decoder: ReturnType<typeof strictDecoder>, bytes?: Uint8Array): string | undefined {
  try {
    return bytes ? decoder.decode(bytes, { stream: true }) : decoder.decode();
  } catch {
    return undefined;
  }
}

/** The length of some UTF-8 without a last character that is cut short. */
function wholeLength(bytes: Uint8Array): number {
  for (let back = 1; back <= 3 && back <= bytes.length; back++) {
    const byte = bytes[bytes.length - back]!;
    if (byte < 0x80) break;
    if (byte >= 0xc0) return back < Math.clz32(~byte << 24) ? bytes.length - back : bytes.length;
  }
  return bytes.length;
}

/** UTF-8 is what columns hold, so it is only checked here, and decoded when a string is needed. */
async function* checked(source: ByteSource, offset: number): AsyncGenerator<Uint8Array> {
  let good = offset;
  let cut: Uint8Array = new Uint8Array(0);
  for await (const piece of pieces(source, offset)) {
    const bytes = cut.length > 0 ? new Uint8Array(Buffer.concat([cut, piece])) : piece;
    const whole = bytes.subarray(0, wholeLength(bytes));
    if (!isUtf8(whole)) throw await locate(source, 'utf-8', good);
    cut = Uint8Array.from(bytes.subarray(whole.length));
    good += whole.length;
    if (whole.length > 0) yield whole;
  }
  if (cut.length > 0) throw await locate(source, 'utf-8', good);
}

async function* transcoded(source: ByteSource, encoding: string, offset: number): AsyncGenerator<Uint8Array> {
  const decoder = strictDecoder(encoding);
  const encoder = new TextEncoder();
  let good = 0;
  let toSkip = offset;
  // Nearly any bytes are valid UTF-16, in either order.
  if (decoder.encoding.startsWith('utf-16') && source.size > 0) {
    const head = await source.read(0, Math.min(source.size, pieceBytes));
    const shown = utf16Of(head);
    const isMarked = head[0]! >= 0xfe && head[1]! >= 0xfe;
    if (!shown || (isMarked && shown !== decoder.encoding)) throw wrongEncoding(source.name, 1, encoding, head);
  }
  for await (const piece of pieces(source, 0)) {
    if (good === 0 && hasSignature(piece, utf8Mark))
      throw new Fault(
        'wrong-encoding',
        `"${source.name}" is marked as UTF-8, but the encoding option says ${encoding}. Leave the option out.`,
        { remedies: [readAs('utf-8')] },
      );
    const text = tryDecode(decoder, piece);
    if (text === undefined) throw await locate(source, encoding, good);
    good += piece.length;
    const bytes = encoder.encode(text);
    if (bytes.length > toSkip) yield bytes.subarray(toSkip);
    toSkip = Math.max(0, toSkip - bytes.length);
  }
  if (tryDecode(decoder) === undefined) throw await locate(source, encoding, good);
}

/**
 * A file's text as valid UTF-8, cut between characters, with any byte order mark left in. `offset` counts bytes of
 * that UTF-8, so in other encodings the text before it is decoded again.
 */
export const utf8Stream = (source: ByteSource, encoding = 'utf-8', offset = 0): AsyncIterable<Uint8Array> =>
  strictDecoder(encoding).encoding === 'utf-8' ? checked(source, offset) : transcoded(source, encoding, offset);

/**
 * How many of a file's first characters outside ASCII are valid UTF-8, as those of another encoding hardly ever are.
 * Zeros and escapes are ASCII, but they mark UTF-16 and ISO-2022.
 */
export async function likenessToUtf8(source: ByteSource): Promise<'all' | 'most' | 'none'> {
  const decoder = new TextDecoder();
  let [text, checked] = ['', 0];
  for await (const piece of pieces(source, 0)) {
    if (piece.includes(0) || piece.includes(0x1b)) return 'none';
    if (checked === 0 && isAscii(piece)) continue;
    text += decoder.decode(piece, { stream: true });
    checked += piece.length;
    if (checked >= pieceBytes) break;
  }
  if (checked < pieceBytes) text += decoder.decode();
  const bad = text.split('\ufffd').length - 1;
  return bad === 0 ? 'all' : 2 * bad <= text.replace(/\p{ASCII}+/gu, '').length ? 'most' : 'none';
}

/** Whether an encoding takes UTF-8 without complaint, and garbles it. Those of East Asia mostly refuse it. */
export const garblesUtf8 = (encoding: string) => !/utf-8|jis|euc|gb|big5|2022/.test(strictDecoder(encoding).encoding);
