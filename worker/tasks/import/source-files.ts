import { dayNumber } from '../../../core/calendar/day.ts';
import { Fault } from '../../../core/fault.ts';
import type { ImportFile } from '../../../engine/library/import-files.ts';
import type { FileConnector } from '../../connectors/connector.ts';
import { folderOf } from '../../connectors/file-path.ts';
import type { FoundFile } from '../../connectors/find-files.ts';

export const missingFile = (connection: string, path: string) =>
  new Fault('file-not-found', `No file matches "${path}" in "${connection}".`);

/** A class, because an import holds one for each file that matches, and closures would take several times the memory. */
class ConnectionFile implements ImportFile {
  readonly #files: FileConnector;
  readonly #connection: string;
  readonly #file: FoundFile;

  constructor(files: FileConnector, connection: string, file: FoundFile) {
    this.#files = files;
    this.#connection = connection;
    this.#file = file;
  }

  get id() {
    return `${this.#connection}/${this.#file.path}`;
  }

  get fingerprint() {
    return this.#file.etag;
  }

  get day() {
    return this.#file.day === undefined ? undefined : dayNumber(this.#file.day);
  }

  open() {
    return this.#files.open(this.#file);
  }

  async openSibling(name: string) {
    const path = folderOf(this.#file.path) + name;
    const sibling = await this.#files.stat(path);
    if (!sibling) throw missingFile(this.#connection, path);
    return this.#files.open(sibling);
  }
}

/** A file of a connection as a source of the ledger. */
export const importFileOf = (files: FileConnector, connection: string, file: FoundFile): ImportFile =>
  new ConnectionFile(files, connection, file);
