import type { FileEntryWithStats, Stats } from 'ssh2';
import { Fault } from '../../../core/fault.ts';
import type { ConnectionOf } from '../../../core/model/connection.ts';
import { browseItems, browseOffset, pageAtOffset } from '../browse-items.ts';
import type { ConnectorContext, FileConnector, FileEntry } from '../connector.ts';
import { fileChanged } from '../faults.ts';
import { filePath, folderPath, newFilePath, parentFolder, pathDepth } from '../file-path.ts';
import { rangedSource } from '../ranged-source.ts';
import { openSftp, status } from './session.ts';
import { packetBytes, packetsInFlight, sftpWriter, unfinishedName } from './writer.ts';

const maxFolderDepth = 32;
const packetsPerChunk = packetsInFlight / 2;

const fileEntry = (path: string, { size, mtime }: Stats): FileEntry => ({
  path,
  size,
  etag: `${size}-${mtime}`,
  modifiedAt: mtime * 1000,
});

/** Whether the mode, size and time are all present. The protocol lets a server omit any of them. */
const hasAttributes = (stats?: Stats) => [stats?.mode, stats?.size, stats?.mtime].every((each) => each !== undefined);

export async function sftpConnector(
  connection: ConnectionOf<'sftp'>,
  context: ConnectorContext,
): Promise<FileConnector> {
  const session = await openSftp(connection, context);
  const { call } = session;
  const root = (connection.folder ?? '.').replace(/\/*$/, '/');
  const readStats = (path: string) => call<Stats>(path, (sftp, done) => sftp.stat(root + path, done), [status.missing]);

  async function requireRoot() {
    if (!(await readStats('')))
      throw new Fault('folder-missing', `The SFTP server has no folder "${connection.folder}".`);
  }

  async function stat(input: string) {
    const path = filePath(input);
    const stats = await readStats(path);
    if (!stats) await requireRoot();
    return stats?.isFile() ? fileEntry(path, stats) : undefined;
  }

  /** Links to files are followed; links to folders, which can form loops, are not. */
  async function readFolder(folder: string) {
    const found = await call<FileEntryWithStats[]>(folder, (sftp, done) => sftp.readdir(root + folder, done), [
      status.missing,
    ]);
    if (!found) await requireRoot();
    const folders: string[] = [];
    const files: FileEntry[] = [];
    for (const { filename, attrs } of (found ?? []).sort((a, b) => (a.filename < b.filename ? -1 : 1))) {
      const path = folder + filename;
      const stats = attrs.isSymbolicLink() || !hasAttributes(attrs) ? await readStats(path) : attrs;
      if (stats?.isDirectory() && !attrs.isSymbolicLink()) folders.push(path);
      else if (stats?.isFile() && !unfinishedName.test(path)) files.push(fileEntry(path, stats));
    }
    return { folders, files };
  }

  async function* walk(folder: string, prefix: string, depth: number): AsyncIterable<FileEntry> {
    const { folders, files } = await readFolder(folder);
    yield* files.filter(({ path }) => path.startsWith(prefix));
    if (pathDepth(folder) >= depth) return;
    for (const inner of folders.filter((each) => each.startsWith(prefix))) {
      if (pathDepth(folder) >= maxFolderDepth)
        throw new Fault(
          'too-deep',
          `"${inner}" lies more than ${maxFolderDepth} folders deep, further than a pattern looks.`,
        );
      yield* walk(`${inner}/`, prefix, depth);
    }
  }

  async function* readRange(file: FileEntry, offset: number, length: number) {
    const { path } = file;
    const handle = await call<Buffer>(path, (sftp, done) => sftp.open(root + filePath(path), 'r', done), [
      status.missing,
    ]);
    if (!handle) throw fileChanged(path);

    async function fill(chunk: Buffer, position: number, start: number, end: number) {
      for (let at = start; at < end; ) {
        const count = await call<number>(path, (sftp, done) =>
          sftp.read(handle!, chunk, at, end - at, position + at, done),
        );
        if (!count) throw fileChanged(path);
        at += count;
      }
    }
    // The file's size and time are checked after each chunk, so no byte of a changed file is passed on.
    async function readChunk(position: number) {
      const chunk = Buffer.alloc(Math.min(packetBytes * packetsPerChunk, offset + length - position));
      const starts = Array.from({ length: Math.ceil(chunk.length / packetBytes) }, (_, at) => at * packetBytes);
      await Promise.all(
        starts.map((start) => fill(chunk, position, start, Math.min(chunk.length, start + packetBytes))),
      );
      const open = await call<Stats>(path, (sftp, done) => sftp.fstat(handle!, done), [status.unsupported]);
      const stats = hasAttributes(open) ? open : await readStats(filePath(path));
      if (!stats || fileEntry(path, stats).etag !== file.etag) throw fileChanged(path);
      return new Uint8Array(chunk.buffer, chunk.byteOffset, chunk.length);
    }

    try {
      let ahead: Promise<Uint8Array> | undefined;
      for (let position = offset; position < offset + length; position += packetBytes * packetsPerChunk) {
        const current = ahead;
        ahead = readChunk(position);
        ahead.catch(() => {});
        if (current) yield await current;
      }
      yield await ahead!;
    } finally {
      await call(path, (sftp, done) => sftp.close(handle, done)).catch(() => {});
    }
  }

  return {
    holds: 'files',
    showsUnfinished: true,
    stat,
    close: async () => session.close(),
    list: (prefix, depth) => walk(filePath(parentFolder(prefix)), prefix, depth),
    open: (file) => rangedSource(file, (offset, length) => readRange(file, offset, length)),
    create: (path, { resume } = {}) => sftpWriter(session, root + newFilePath(path), () => stat(path), context, resume),
    uri: (path) =>
      `sftp://${connection.host}:${connection.port ?? 22}${root.replace(/^(?:\.\/|(?=[^/]))/, '/~/')}${path}`,
    browse: async (path, cursor) =>
      pageAtOffset(browseItems(await readFolder(folderPath(path))).slice(browseOffset(cursor)), cursor),
    async test() {
      await requireRoot();
      return `Signed in as ${connection.user}. The server's key is ${session.fingerprint}.`;
    },
  };
}
