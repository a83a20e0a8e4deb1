import { dayNumber } from '../../../core/calendar/day.ts';
import { Fault } from '../../../core/fault.ts';
import type { ImportFile } from '../../../engine/library/import-files.ts';
import type { FileConnector } from '../../connectors/connector.ts';
import type { FoundFile } from '../../connectors/find-files.ts';

export const missingFile = (connection: string, path: string) =>
  new Fault('file-not-found', `No file matches "${path}" in "${connection}".`);

/** A file of a connection as a source of the ledger. */
export const importFileOf = (files: FileConnector, connection: string, { day, ...file }: FoundFile): ImportFile => ({
  id: `${connection}/${file.path}`,
  fingerprint: file.etag,
  day: day === undefined ? undefined : dayNumber(day),
  open: () => files.open(file),
  async openSibling(name) {
    const path = file.path.slice(0, file.path.lastIndexOf('/') + 1) + name;
    const sibling = await files.stat(path);
    if (!sibling) throw missingFile(connection, path);
    return files.open(sibling);
  },
});
