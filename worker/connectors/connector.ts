import type { Batch, Schema } from '../../core/columns/column.ts';
import type { FilledTemplate } from '../../core/expression/template.ts';
import type { JsonObject } from '../../core/json.ts';
import type { ColumnFilter } from '../../core/model/perimeter.ts';
import type { Page } from '../../core/page.ts';
import type { BlobStore } from '../../engine/blob-store.ts';
import type { ByteSource } from '../../engine/byte-source.ts';

/** What a connector (the client for one kind of file store or database) needs from the request or task using it. */
export interface ConnectorContext {
  tenantId: string;
  bucket: R2Bucket;
  encryptionKey: string;
  /** Comma-separated HOST[:PORT]: the private addresses that may be reached. */
  allowedHosts: string | undefined;
  /** The tenant's own storage in R2. */
  store: BlobStore;
  /** A key prefix in `store`, ending in `/`, that lasts as long as the task and is cleaned up after it. */
  scratch: string;
  /** Set when files will only be checked for and never opened, so downloads need not be stored. */
  metadataOnly?: boolean;
  /** The import's `recordPath` option. If the path points at an API response's errors, they are loaded as data. */
  recordPath?: string;
}

export interface BrowseItem {
  type: 'folder' | 'file' | 'schema' | 'table' | 'view';
  name: string;
  /** What to browse next, or to put in a source's `path` or `table`. */
  path: string;
  size?: number;
  modifiedAt?: number;
}

interface CommonConnector {
  /** Signs in and reads something. Returns a sentence on what it found, or throws an error that names the cause. */
  test(): Promise<string>;
  /** Lists one level of folders or schemas. The path '' is the top level. */
  browse(path: string, cursor?: string): Promise<Page<BrowseItem>>;
  close(): Promise<void>;
}

/** A file's metadata, as plain JSON that a task's checkpoint can hold. Pass it to `open` unchanged. */
export type FileEntry = {
  path: string;
  size: number;
  /** Changes whenever the content does. */
  etag: string;
  modifiedAt?: number;
  /** The content's MD5 digest in hexadecimal, if the store reports one. */
  md5?: string;
  /** The file name from which to guess the format, if the path does not show the format. */
  name?: string;
  /** The temporary storage key of a downloaded copy. A second download might return different bytes. */
  copy?: string;
};

/**
 * Called just before a written file becomes visible. `replaces` says whether a file is already there, and `upload`
 * identifies this upload. Throws to stop the commit. Returns other uploads to the path, which must be aborted first.
 */
export type CommitGuard = (replaces: boolean, upload?: string) => Promise<string[]>;

/** Writes one file. Nothing is visible at the path until `commit`. */
export interface FileWriter {
  write(bytes: Uint8Array): Promise<void>;
  /** Pauses the upload. Returns the `resume` option for a later `create`, which may be used more than once. */
  suspend(): Promise<JsonObject>;
  /** With a guard, a store that has conditional writes throws `write-conflict` if the path changes after the check. */
  commit(guard?: CommitGuard): Promise<FileEntry>;
  /** Discards all that was written, even before a `suspend`. Do not call it after an error that will be retried. */
  abort(): Promise<void>;
}

export interface FileConnector extends CommonConnector {
  holds: 'files';
  /** Set for a store, such as SFTP, that lists a file while another program is still writing it. */
  showsUnfinished?: true;
  /** Lists files whose path starts with `prefix` and has at most `depth` slashes. Absent for HTTP connections. */
  list?(prefix: string, depth: number): AsyncIterable<FileEntry>;
  stat(path: string): Promise<FileEntry | undefined>;
  /** Reads exactly this version of the file. If the file changes, reading throws the transient error `file-changed`. */
  open(file: FileEntry): ByteSource;
  create(path: string, options?: { contentType?: string; resume?: JsonObject }): Promise<FileWriter>;
  uri(path: string): string;
}

/** Exactly one of `table` and `query` is set. */
export interface TableSource {
  table?: string;
  query?: FilledTemplate;
  /** The time zone in which to decide which day a timestamp belongs to. */
  timeZone: string;
}

/** `upTo` means <= and `above` means >, in the database. `to` is the last day to keep. `not` also keeps nulls. */
export type RowFilter =
  ColumnFilter | ({ column: string } & ({ upTo: string } | { above: string } | { to: string })) | { not: RowFilter };

/**
 * A batch with its schema. A read yields at least one, perhaps of no rows. Column names and order never change, but a
 * numeric column with no declared scale can widen between batches: to a larger scale, or to text past 38 digits.
 */
export interface TypedBatch {
  schema: Schema;
  batch: Batch;
}

export interface TableWrite {
  table: string;
  schema: Schema;
  /** The columns that hold only nulls, whose inferred type therefore means nothing. */
  blankColumns: string[];
  batches: AsyncIterable<Batch>;
  /** The time zone in which to interpret dates and local times that are written to a column of instants. */
  timeZone: string;
  /** Whether to delete the table's existing rows first. */
  replace: boolean;
  strategy: 'upsert' | 'insert-when-not-matched' | 'insert-all';
  /** The key columns, by which incoming rows are matched with the table's rows. */
  identifiers: string[];
  /** Identifies the export across its retries, so that an export that has committed is not repeated. */
  exportId: string;
  /** Whether a newer version of the dataset is already in the table. Called while the table is locked. */
  isSuperseded(): Promise<boolean>;
  /** Throws to stop the commit. */
  beforeCommit(replaces: boolean): Promise<unknown>;
}

export interface DatabaseConnector extends CommonConnector {
  holds: 'tables';
  /** Reads from one read-only snapshot, which must be read to its end within one invocation. */
  read(source: TableSource, options?: { filters?: RowFilter[]; limit?: number }): AsyncIterable<TypedBatch>;
  /** Returns up to `max` values at which to split the rows: sorted by `column`, one value for each `every` rows. */
  cutPoints(source: TableSource, filters: RowFilter[], column: string, every: number, max: number): Promise<string[]>;
  hasRows(source: TableSource): Promise<boolean>;
  /** The newest day in a column that is not after `upTo`. */
  lastDay(source: TableSource, column: string, upTo: string): Promise<string | undefined>;
  /** Writes in one transaction. Creates the table, or widens one that it created, if the connection allows that. */
  write(request: TableWrite): Promise<{ created: boolean; isSuperseded: boolean; computed: string[] }>;
}

export type Connector = FileConnector | DatabaseConnector;
