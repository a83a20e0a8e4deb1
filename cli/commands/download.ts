import { statSync } from 'node:fs';
import { extname, join, posix } from 'node:path';
import { writeFormats } from '../../core/model/format-options.ts';
import { usageFault } from '../exit-codes.ts';
import { type ConnectOptions, connect } from '../logins.ts';
import { saveResponse } from '../save-response.ts';
import { formatSize, outputMode, printResult } from '../terminal.ts';

interface Options extends ConnectOptions {
  output?: string;
  format?: string;
  version?: number;
  rejects?: boolean;
  run?: string;
  set?: Record<string, string>;
}

function formatFromExtension(file = ''): string {
  const extension = extname(file.replace(/\.gz$/i, '')).slice(1).toLowerCase();
  if (extension === '' || extension === 'txt') return 'csv';
  const format = extension === 'jsonl' ? 'ndjson' : writeFormats.find((each) => each === extension);
  if (format) return format;
  throw usageFault(`".${extension}" is not one of ${writeFormats.join(', ')}. Choose with --format.`);
}

export async function download(source: string, given: Options) {
  const { server, workspace, output: to, set, rejects, run: exportingRun, ...flags } = given;
  if (to === '-' && outputMode.isJson) throw usageFault('--json and "-o -" both need standard output.');
  const client = connect({ server, workspace });
  const isFolder = to !== undefined && (to.endsWith('/') || statSync(to, { throwIfNoEntry: false })?.isDirectory());
  const outputPath = (name: string) => (to === undefined ? name : isFolder ? join(to, name) : to);
  const [, connection, path] = /^(inbox|exports):(.+)$/s.exec(source) ?? [];
  if (exportingRun !== undefined && connection !== 'exports') throw usageFault('--run applies only to exports:PATH.');
  let file: string;
  let size: number;
  if (connection && path) {
    if (set || rejects || Object.keys(flags).length > 0)
      throw usageFault('A file is downloaded as it is. Formats and versions apply only to datasets.');
    file = outputPath(posix.basename(path));
    const stored = posix.join('/', path).slice(1);
    const response = await (exportingRun === undefined
      ? client.open('GET /files/{connection}/{path}', { connection, path: stored })
      : client.open('GET /runs/{id}/exports/{path}', { id: exportingRun, path: stored }));
    size = await saveResponse(response, file);
  } else {
    const format = flags.format ?? formatFromExtension(isFolder ? undefined : to);
    const run = /^run:(.+)$/s.exec(source)?.[1];
    file = outputPath(`${run ?? source}${run || rejects ? '-rejects' : ''}.${format}`);
    const options = { ...flags, format, ...set };
    const response = await (run
      ? client.open('GET /runs/{id}/rejects', { id: run, options })
      : client.open(`GET /datasets/{name}/${rejects ? 'rejects' : 'download'}`, { name: source, options }));
    size = await saveResponse(response, file, { gzip: /\.gz$/i.test(file) });
  }
  if (file !== '-') printResult({ file, size }, `Wrote ${file} (${formatSize(size)}).`);
}
