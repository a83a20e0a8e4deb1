import { styleText } from 'node:util';

export type Colour = 'red' | 'green' | 'yellow' | 'cyan' | 'dim' | 'bold';
type Stream = typeof process.stdout | typeof process.stderr;

/** With `--json`, standard output holds only the result, and everything else goes to standard error. */
export const outputMode = { isJson: false };

const messageStream = () => (outputMode.isJson ? process.stderr : process.stdout);
export const isTerminal = (stream: Stream) => stream.isTTY && process.env.TERM !== 'dumb';

/** Logs, names and cells come from users, so their control characters must not reach the terminal. */
const sanitize = (text: string) => text.replace(/(?![\n\t])\p{Cc}/gu, '\ufffd');

/** Text, or spans of text that may each have a colour. */
export type Line = string | (string | [Colour | undefined, string])[];

let status = '';

function drawStatus() {
  process.stderr.write(`\r${[...status].slice(0, (process.stderr.columns || 80) - 1).join('')}\x1b[K`);
}

/** Shows a status line below all other output, if there is a terminal. Empty text removes it. */
export function showStatus(text: string) {
  const next = sanitize(text).replace(/\s/g, ' ');
  if (!isTerminal(process.stderr) || next === status) return;
  status = next;
  drawStatus();
}

function write(stream: Stream, line: Line) {
  const hasColours = stream.isTTY && stream.hasColors();
  const spans = [line].flat().map((span) => {
    const [colour, text] = typeof span === 'string' ? [undefined, span] : span;
    return colour && hasColours ? styleText(colour, sanitize(text)) : sanitize(text);
  });
  if (status) process.stderr.write('\r\x1b[K');
  stream.write(`${spans.join('')}\n`);
  if (status) drawStatus();
}

export const print = (line: Line) => write(messageStream(), line);
export const printError = (line: Line) => write(process.stderr, line);
export const printNote = (text: string) => printError([['yellow', 'Note: '], text]);

/** Prints the command's result, as JSON with `--json` and otherwise as `lines`. */
export function printResult(result: unknown, ...lines: Line[]) {
  showStatus('');
  if (outputMode.isJson) process.stdout.write(`${JSON.stringify(result, null, 2)}\n`);
  else for (const line of lines) print(line);
}

export function formatTable(rows: (readonly [Colour | undefined, string])[][]): Line[] {
  const widths = rows[0]!.map((_, at) => rows.reduce((max, row) => Math.max(max, row[at]![1].length), 0));
  return rows.map((row) =>
    row.map(([colour, text], at) => [colour, at === row.length - 1 ? text : text.padEnd(widths[at]! + 2)]),
  );
}

export const localTime = (instant: string) => new Date(instant).toLocaleString('sv');

export function formatSize(bytes: number): string {
  const power = Math.min(4, Math.floor(Math.log10(Math.max(1, bytes)) / 3));
  return `${(bytes / 1000 ** power).toFixed(power === 0 ? 0 : 1)} ${['B', 'kB', 'MB', 'GB', 'TB'][power]}`;
}

export function formatDuration(ms: number): string {
  const seconds = Math.round(ms / 1000);
  if (ms < 10_000) return `${(ms / 1000).toFixed(1)}s`;
  if (seconds < 3600) return seconds < 60 ? `${seconds}s` : `${Math.floor(seconds / 60)}m ${seconds % 60}s`;
  return `${Math.floor(seconds / 3600)}h ${Math.floor(seconds / 60) % 60}m`;
}
