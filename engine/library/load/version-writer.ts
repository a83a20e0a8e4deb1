import { batchFromRows } from '../../../core/columns/build.ts';
import type { Batch, Schema } from '../../../core/columns/column.ts';
import { rowsWhere, takeBatch } from '../../../core/columns/select.ts';
import { Fault } from '../../../core/fault.ts';
import type { Json } from '../../../core/json.ts';
import { effectiveMode, type LoadRules, matchesByIdentifiers } from '../../../core/model/load-rules.ts';
import { addNewOnlyPerimeterMessage } from '../../../core/model/perimeter.ts';
import type { BlobStore } from '../../blob-store.ts';
import type { Reject } from '../../formats/reader.ts';
import type { TableStats } from '../../typing/column-stats.ts';
import { resolveRuleColumns } from '../../typing/headings.ts';
import type { BorrowedRows } from '../parts/borrowed-columns.ts';
import type { Layout, Part } from '../parts/part.ts';
import { PartWriter } from '../parts/part-writer.ts';
import { generationOf, maxLoadAgeDays, readJson, writeScratch } from '../parts/storage.ts';
import type { WriteContext } from '../parts/write-context.ts';
import { covers, enclosingSpan, includesDay, noDay } from '../versions/days.ts';
import { type Ledger, readLedger, type Source } from '../versions/ledger.ts';
import { type Manifest, readManifest, readParts, rejectsSchema } from '../versions/manifest.ts';
import { columnIndex, daySpan, rowDays, rowsOnDays } from '../versions/row-days.ts';
import { chooseDayZone } from './day-zone.ts';
import { rejectsSource, reportsRejects } from './earlier-rejects.ts';
import { finishLoad, type LoadResult } from './finish-load.ts';
import { addMessage, keepsRows, type Load, type LoadState, maxSourcesRead, newLoadState } from './load.ts';
import { missingIdentifiersFault, noIdentifierCause, rowsWithoutIdentifiers, rowText } from './missing-identifiers.ts';
import { checkRejectLimit, sampleInvalidCells } from './reject-limit.ts';
import { SourceSelector } from './source-selector.ts';
import { WideningSchema } from './widening-schema.ts';

const rejectedTextShown = 10_000;

/** Maps a batch's rows to lines in their source, so that a rejected row can be reported. */
export interface RowLines {
  lineOf(row: number): number;
  /** The file's name, if the source is an archive that contains it. */
  member?: string;
}

/**
 * The single write path into a dataset. The writer only creates objects that nothing refers to yet: the version exists
 * once the catalogue commits what `finish` returns.
 */
export class VersionWriter {
  /** The manifest of the version that this load starts from. */
  readonly base: Manifest | undefined;
  /** The sources that the base version has loaded. Empty if the load replaces all rows. */
  readonly ledger: Ledger;
  readonly #context: WriteContext;
  #load: Load;
  readonly #state: LoadState;
  readonly #selector: SourceSelector;
  readonly #columns: WideningSchema;
  readonly #rows: PartWriter;
  readonly #rejects: PartWriter;

  static async open(context: WriteContext, load: Load, checkpoint?: Json): Promise<VersionWriter> {
    const { store, now } = context;
    const mode = effectiveMode(load.rules);
    if (mode === 'replace-date-range' && !load.dateRange) {
      throw new Fault('date-range-needed', 'The mode replace-date-range needs a date range, and this run has none.');
    }
    if (mode === 'add-new-only' && load.perimeter?.signature)
      throw new Fault('mode-needs-all-rows', addNewOnlyPerimeterMessage);
    const base = load.base && (await readManifest(store, load.base));
    const [state, ledger, reusable] = await Promise.all([
      checkpoint
        ? readJson<LoadState>(store, checkpoint as string)
        : newLoadState(generationOf(now), keepsRows(load) ? base : undefined),
      readLedger(store, base && keepsRows(load) ? base.ledger : []),
      base && !keepsRows(load) ? readParts(store, base) : [],
    ]);
    if (state.generation < generationOf(now) - maxLoadAgeDays) {
      throw new Fault('load-expired', `This load began more than ${maxLoadAgeDays} days ago. Start it again.`);
    }
    if (!checkpoint) state.dayZone = chooseDayZone(load, base, ledger, context.timeZone);
    return new VersionWriter(context, load, base, ledger, state, reusable);
  }

  private constructor(
    context: WriteContext,
    load: Load,
    base: Manifest | undefined,
    ledger: Ledger,
    state: LoadState,
    reusable: Part[],
  ) {
    this.base = base;
    this.#context = context;
    this.#load = load;
    this.ledger = ledger;
    this.#state = state;
    this.#selector = new SourceSelector(load, base, ledger);
    this.#columns = new WideningSchema(state.columns, (message) => addMessage(state, message), {
      workspace: context.timeZone,
      declared: load.clockZone,
    });
    this.#rows = new PartWriter(context, state.generation, reusable);
    this.#rejects = new PartWriter(context, state.generation);
    this.#syncRuleColumns();
  }

  /** The load's rules, with column names written as they are in the current schema. */
  get rules(): LoadRules {
    return this.#load.rules;
  }

  /** The time zone in which this load assigns instants to days. */
  get dayZone(): string {
    return this.#state.dayZone ?? 'UTC';
  }

  /** The columns of the kept rows and of the rows added so far. */
  get schema(): Schema {
    return this.#columns.schema;
  }

  /** Whether some sources predate the row log, so that `selectSources` may pick any source to rebuild it. */
  get mayRebuildLog(): boolean {
    return this.#selector.unloggedSources().length > 0;
  }

  get rebuildsLog(): boolean {
    return this.#state.rebuildsLog === true;
  }

  /** Whether the process mode reads this source, given the date range and the ledger. */
  shouldRead(source: Source): boolean {
    return this.#selector.shouldRead(source);
  }

  /** The sources to read, in order: those that are due, and any that the row log has to be rebuilt from. */
  selectSources<Item extends Source>(sources: Item[], isDue = (source: Item) => this.shouldRead(source)): Item[] {
    const { series } = this.#load;
    const inOrder = (some: Item[]) => (series ? some.sort(series.compare) : some);
    const due = inOrder(sources.filter(isDue));
    for (const { id } of sources.filter((source) => this.#selector.ignoresChange(source)).slice(0, 5))
      this.addMessage(`"${id}" has changed since it was loaded, and the mode add-new-only does not load changes.`);
    if (!this.#selector.needsRebuiltLog(due)) return due;
    const all = sources.filter((source) => isDue(source) || this.#selector.planRead(source, true).retaken);
    this.#state.rebuildsLog = true;
    return all.length > maxSourcesRead ? due : inOrder(all);
  }

  begin(source: Source): void {
    this.#state.current = this.#selector.planRead(source, this.rebuildsLog);
  }

  /**
   * Adds rows of the current source. Call it at least once, so that a source without rows still supplies its columns.
   * Without `lines`, a row that would be rejected throws an error instead.
   */
  async add(schema: Schema, input: Batch, lines?: RowLines): Promise<void> {
    const { counts, current } = this.#state;
    const { id, day, days } = current!;
    const admitted = this.#columns.admit(schema, input, id);
    const fields = this.#columns.schema;
    this.#syncRuleColumns();
    const { rules, perimeter } = this.#load;
    let { batch } = admitted;
    if (batch.rowCount === 0) return;
    this.#checkColumns(fields, admitted.missing, id, lines?.member);
    let inputRows: Int32Array | undefined;
    const keepRows = (rows: Int32Array) => {
      if (rows.length === batch.rowCount) return;
      batch = takeBatch(batch, rows);
      inputRows = rows.map((row) => inputRows?.[row] ?? row);
    };
    if (rules.dateColumn !== undefined) {
      const dayOfRow = rowDays(fields, batch, rules.dateColumn, this.dayZone);
      const span = daySpan(dayOfRow)!;
      current!.extent = enclosingSpan(current!.extent, span);
      if (span[0] === noDay && !includesDay(days, noDay))
        this.addMessage(
          `"${id}" has rows without a "${rules.dateColumn}". They lie in no date range, and were left out.`,
        );
      if (!covers(days, span)) keepRows(rowsOnDays(dayOfRow, days));
    }
    if (perimeter) keepRows(perimeter.rows(fields, batch, this.#context.timeZone));
    counts.outOfRange += input.rowCount - batch.rowCount;

    const unmatched = matchesByIdentifiers(rules.write)
      ? rowsWithoutIdentifiers(fields, batch, rules.identifiers!, !!lines)
      : [];
    counts.read += input.rowCount - unmatched.length;
    if (unmatched.length > 0) {
      const rows = Array.from(unmatched, (row) => inputRows?.[row] ?? row);
      await this.#rejectUnmatched(input, rows, lines);
      const rejected = new Set(unmatched);
      keepRows(rowsWhere(batch.rowCount, (row) => !rejected.has(row)));
    }
    const missingNames = new Set(admitted.missing);
    const layout: Layout = [fields.length, ...fields.flatMap(({ name }, at) => (missingNames.has(name) ? at : []))];
    await this.#rows.add(fields, batch, { source: id, day, ...(rules.write === 'upsert' && { layout }) });
  }

  /** Adds rows that reuse stored columns. The load must not filter rows, and `add` must have seen the schema. */
  async addBorrowed(rows: BorrowedRows): Promise<void> {
    const { id, day } = this.#state.current!;
    this.#columns.admitBorrowed(rows, id);
    this.#state.counts.read += rows.basePart.rowCount;
    await this.#rows.addBorrowed(this.#columns.schema, rows, { source: id, day });
  }

  /** Records rejected rows. `file` differs from the source's id for a file inside an archive. */
  async reject(rejects: Reject[], file = this.#state.current!.id): Promise<void> {
    const [first] = rejects;
    const read = this.#state.current!;
    if (!first || !reportsRejects(read)) return;
    this.#state.firstReject ??= `line ${first.line} of "${file}": ${first.cause}`;
    const cells = rejects.map(({ cell }) => cell);
    this.#state.misfits = sampleInvalidCells(cells, this.#state.misfits);
    this.#state.counts.read += rejects.length;
    this.#state.counts.rejected += rejects.length;
    const rows = rejects.map(({ line, cause, raw }) => [
      file,
      line,
      cause,
      raw.slice(0, rejectedTextShown).replace(/[\ud800-\udbff]$/, ''),
    ]);
    await this.#rejects.add(rejectsSchema, batchFromRows(rejectsSchema, rows), {
      source: rejectsSource(this.#load, read),
    });
  }

  async end(): Promise<void> {
    this.endWithinPart();
    await this.#rows.endSource();
  }

  /** Makes the load remove the rows of the earlier sources that this source replaces. */
  supersede(source: Source): void {
    for (const old of this.#selector.supersededBy(source)) this.#state.readings.push(this.#selector.planRead(old));
  }

  /** Ends the source, and lets the next source's rows continue in the same part. */
  endWithinPart(): void {
    this.#state.readings.push(this.#state.current!);
    this.#state.current = undefined;
  }

  addMessage(message: string): void {
    addMessage(this.#state, message);
  }

  /** Returns a small JSON value from which `open` can resume, even in the middle of a source. */
  async checkpoint(): Promise<Json> {
    await this.#flush();
    return writeScratch(this.#context, this.#state);
  }

  /** Returns the writer's state for `joinLoads`. Call this instead of `finish` in a parallel load. */
  async exportState(): Promise<LoadState> {
    await this.#flush();
    return this.#state;
  }

  /** Writes the manifest while the last parts are uploading. Only reads have to wait for those uploads. */
  async finish(stats?: TableStats): Promise<LoadResult> {
    await this.#takeParts();
    const { store } = this.#context;
    const stored = this.#stored();
    const get: BlobStore['get'] = (key, range) => stored.then(() => store.get(key, range));
    const context = { ...this.#context, store: { ...store, get } };
    const finishing = checkRejectLimit(store, this.#load, this.#state).then(() =>
      finishLoad(context, this.#load, this.base, this.ledger, this.#state, stats),
    );
    await Promise.allSettled([stored, finishing]);
    await stored;
    return finishing;
  }

  #syncRuleColumns(): void {
    this.#load = { ...this.#load, rules: resolveRuleColumns(this.rules, this.schema) };
  }

  #stored() {
    return Promise.all([this.#rows.awaitUploads(), this.#rejects.awaitUploads()]);
  }

  async #flush(): Promise<void> {
    await this.#takeParts();
    await this.#stored();
  }

  async #takeParts(): Promise<void> {
    const [parts, rejects] = await Promise.all([this.#rows.takeUnconfirmed(), this.#rejects.takeUnconfirmed()]);
    this.#state.parts = this.#state.parts.concat(parts);
    this.#state.rejects = this.#state.rejects.concat(rejects);
  }

  #rejectUnmatched(input: Batch, rows: number[], lines?: RowLines): Promise<void> {
    const { dataset, rules } = this.#load;
    if (!lines) throw missingIdentifiersFault(dataset, rules.identifiers!, rowText(input, rows[0]!));
    const cause = noIdentifierCause(rules.identifiers!);
    const rejects = rows.map((row) => ({ line: lines.lineOf(row), cause, raw: rowText(input, row) }));
    return this.reject(rejects, lines.member);
  }

  #checkColumns(fields: Schema, missing: string[], source: string, file = source): void {
    const { identifiers = [], dateColumn, write } = this.#load.rules;
    const missingNames = new Set(missing);
    const input = fields.filter(({ name }) => !missingNames.has(name));
    for (const name of identifiers) columnIndex(input, name, 'identifier', file);
    for (const name of this.#load.perimeter?.columns ?? []) columnIndex(input, name, 'perimeter column', file);
    if (dateColumn !== undefined) columnIndex(input, dateColumn, 'date column', file);
    if (missing.length > 0) {
      const names = missing.slice(0, 10).map((name) => `"${name}"`);
      const outcome = write === 'upsert' ? 'keep the earlier values there, or else hold null' : 'hold null there';
      this.addMessage(
        `"${source}" has no ${names.join(', ')}${missing.length > 10 ? ' and more' : ''}, so its rows ${outcome}.`,
      );
    }
  }
}
