import { Fault } from '../../../core/fault.ts';
import { type AfterUpload, effectiveMode, matchesByIdentifiers } from '../../../core/model/load-rules.ts';
import type { Remedy } from '../../../core/remedy.ts';
import type { BlobStore } from '../../blob-store.ts';
import { type Days, intersection, subtractDays, union } from '../versions/days.ts';
import {
  freshDays,
  type Ledger,
  loadedDays,
  omitIfAllDays,
  readLedger,
  type Source,
  writeLedger,
} from '../versions/ledger.ts';
import type { Manifest } from '../versions/manifest.ts';
import type { Load, LoadState } from './load.ts';
import { SourceSelector } from './source-selector.ts';
import { quoteFirstAndCount } from './wording.ts';

// People correct a dataset by downloading it and uploading it again. The upload overwrites the original files, whose
// entries move from the manifest's `ledger` to `displaced`. Only a person knows if the upload still holds their rows.

/** The files that a full replacement overwrites. Only a manual load counts, since a job replaces rows on purpose. */
export async function overwrittenFiles(
  store: BlobStore,
  { importer, series }: Load,
  base: Manifest | undefined,
  { readings: [reading], generation }: LoadState,
): Promise<Manifest['displaced']> {
  if (!base || !reading || !importer || importer.step || series) return undefined;
  const ledger = await readLedger(store, base.displaced?.ledger ?? []);
  for (const [id, entry] of await readLedger(store, base.ledger)) {
    const loaded = omitIfAllDays(union(loadedDays(entry), loadedDays(ledger.get(id))));
    if (id !== base.displaced?.by) ledger.set(id, { ...entry, loaded, uploaded: undefined });
  }
  ledger.delete(reading.id);
  return ledger.size > 0 ? { by: reading.id, ledger: await writeLedger(store, generation, ledger, []) } : undefined;
}

/** Whether the load could unintentionally duplicate a file's rows if an upload already contains them. */
export function mayDuplicate({ rules }: Load): boolean {
  const mode = effectiveMode(rules);
  return !matchesByIdentifiers(rules.write) && mode !== 'keep' && !(mode === 'replace-date-range' && rules.dateColumn);
}

export const afterUploadRemedy = (label: string, afterUpload: AfterUpload): Remedy => ({
  label,
  change: { afterUpload },
  once: true,
});

const describeFiles = (sources: Source[]) => quoteFirstAndCount(sources.map(({ id }) => id));

/** The overwritten files that one import matches. `countAsLoaded` and `forgetUpload` modify `ledger`. */
export class OverwrittenFiles {
  readonly #load: Load;
  readonly #ledger: Ledger;
  readonly #overwritten: Ledger;
  readonly #uploadId: string;
  readonly #files: Source[];

  /** `overwritten` must hold only the files that the import's path matches. */
  constructor(load: Load, ledger: Ledger, overwritten: Ledger, by: string, files: Source[]) {
    this.#load = load;
    this.#ledger = ledger;
    this.#overwritten = overwritten;
    this.#uploadId = by;
    this.#files = files.filter(({ id }) => overwritten.has(id));
  }

  /** The files that would be read for days on which the upload may already contain their rows. */
  possibleDuplicates(ledger = this.#ledger): Source[] {
    if (!mayDuplicate(this.#load) || !ledger.has(this.#uploadId)) return [];
    const selector = new SourceSelector(this.#load, undefined, ledger);
    return this.#files.filter(
      (file) => intersection(selector.planRead(file).days, this.#uploadedDays(file.id)).length > 0,
    );
  }

  countAsLoaded(ledger = this.#ledger): Ledger {
    for (const [id, old] of this.#overwritten) {
      const [uploaded, current] = [this.#uploadedDays(id), ledger.get(id)];
      if (uploaded.length === 0) continue;
      const entry = current ?? old;
      const loaded = omitIfAllDays(union(loadedDays(current), uploaded));
      const fresh = omitIfAllDays(union(freshDays(current, entry), freshDays(old, entry)));
      ledger.set(id, { ...entry, loaded, fresh, uploaded, options: this.#load.importer?.options });
    }
    return ledger;
  }

  /** Removes the upload from the ledger. Returns the days for which each file must be read to replace its rows. */
  forgetUpload(): [id: string, days: Days][] {
    const due = this.#files.map(({ id }): [string, Days] => [id, this.#uploadedDays(id)]);
    this.#ledger.delete(this.#uploadId);
    for (const { uploaded, ...entry } of this.#ledger.values()) {
      if (!uploaded) continue;
      const loaded = subtractDays(loadedDays(entry), uploaded);
      const fresh = subtractDays(freshDays(entry, entry), uploaded);
      if (loaded.length > 0) this.#ledger.set(entry.id, { ...entry, loaded, fresh });
      else this.#ledger.delete(entry.id);
    }
    return due;
  }

  duplicateRowsFault(): Fault {
    const duplicates = this.possibleDuplicates();
    const changed = this.possibleDuplicates(this.countAsLoaded(new Map(this.#ledger)));
    const present = new Set(this.#files.map(({ id }) => id));
    const gone = [...this.#overwritten.values()].filter(
      ({ id }) => !present.has(id) && this.#uploadedDays(id).length > 0,
    );
    const butChanged = changed.length > 0 ? `, and add the rows of ${describeFiles(changed)}` : '';
    const countRemedy = afterUploadRemedy(
      `Count the unchanged files as already loaded${butChanged}`,
      'count-as-loaded',
    );
    return new Fault(
      'would-double-rows',
      `"${this.#load.dataset}" had the rows of ${describeFiles(duplicates)} until the upload of "${this.#uploadId}" replaced them. ` +
        'If that upload holds those rows too, loading the files would double them. Nothing was loaded.' +
        (gone.length > 0
          ? ` If the files replace the upload, the rows of ${describeFiles(gone)}, no longer found, are lost.`
          : ''),
      {
        remedies: [
          afterUploadRemedy('Replace the uploaded rows with the files', 'replace'),
          ...(changed.length < duplicates.length ? [countRemedy] : []),
          afterUploadRemedy('Add the files to the uploaded rows, which do not hold them', 'add'),
        ],
      },
    );
  }

  /** The days on which a file had rows before the upload, and for which it has not been read since. */
  #uploadedDays(id: string): Days {
    const entry = this.#ledger.get(id);
    return subtractDays(loadedDays(this.#overwritten.get(id)), subtractDays(loadedDays(entry), entry?.uploaded ?? []));
  }
}
