import { Fault } from '../../../core/fault.ts';
import { type AfterUpload, effectiveMode } from '../../../core/model/load-rules.ts';
import type { Load } from '../load/load.ts';
import { afterUploadRemedy, mayDuplicate } from '../load/overwritten-files.ts';
import { SourceSelector } from '../load/source-selector.ts';
import { quoteFirstAndCount } from '../load/wording.ts';
import { sha256 } from '../parts/digest.ts';
import type { Ledger, LedgerEntry, Source } from '../versions/ledger.ts';

// An upload's id is a bare file name, and the id of a connection's file is a path. The two are one source if their names
// are the same, unless the name does not tell one file from another, as when each day's folder has an "orders.csv".

/** A loaded source that has come again under the id `to`. `change` is what its ledger entry gains. */
export type Match = { from: string; to: string; change: Partial<LedgerEntry> };

/** An upload whose rows some files of its name may or may not hold. Only a person can tell. */
export type Doubt = { upload: string; files: string[] };

const nameOf = (id: string) => id.slice(id.lastIndexOf('/') + 1);
const isFile = ({ fingerprint, reader, base, rowsFingerprint }: Source) =>
  fingerprint !== '' && !reader && !base && !rowsFingerprint;
const isUpload = (source: Source) => isFile(source) && !source.id.includes('/');

/** An upload's fingerprint is a hash of its etags, so this can only be true of a file that was sent in one piece. */
const haveSameContent = (upload: Source, file: Source) => upload.fingerprint === sha256(file.fingerprint);

/** Whether any of these sources came from a connection. */
export const hasConnectionFiles = (ledger: Ledger) =>
  [...ledger.values()].some((entry) => entry.standsFor || (isFile(entry) && !isUpload(entry)));

function takeOver(upload: LedgerEntry, { id, day, fingerprint }: Source): Match {
  const { standsFor } = upload;
  // An upload that corrected this file stays until the file itself changes.
  const corrected = standsFor?.id === id && standsFor.fingerprint === fingerprint;
  // A folder such as region=north adds a column, which the uploaded rows lack.
  const isLoaded = corrected || (haveSameContent(upload, { id, fingerprint }) && !id.includes('='));
  const change = {
    day,
    standsFor: undefined,
    isSeparate: undefined,
    ...(isLoaded && { fingerprint }),
    ...(corrected && { options: standsFor.options, sharesName: standsFor.sharesName }),
  };
  return { from: upload.id, to: id, change };
}

/**
 * Finds the uploads that a connection's new files are named after. `mixedUpload` is an upload that replaced the rows of
 * other files, and so may hold more than the file of its name.
 */
export function matchUploads(load: Load, known: Ledger, files: Source[], mixedUpload?: string) {
  const [matches, doubts]: [Match[], Doubt[]] = [[], []];
  if (effectiveMode(load.rules) === 'keep') return { matches, doubts };
  const selector = new SourceSelector(load, undefined, known);
  const byName = new Map<string, Source[]>();
  for (const file of files) {
    const name = nameOf(file.id);
    if (!known.has(name) || known.has(file.id) || !selector.shouldRead(file)) continue;
    if (!byName.has(name)) byName.set(name, []);
    byName.get(name)!.push(selector.planRead(file));
  }
  for (const [name, namesakes] of byName) {
    const upload = known.get(name)!;
    if (!isUpload(upload)) continue;
    const isOnlyOne = namesakes.length === 1 && !load.importer?.sharesName && !upload.standsFor && !upload.isSeparate;
    const same =
      namesakes.find(({ id }) => id === upload.standsFor?.id) ??
      namesakes.find((file) => isOnlyOne || haveSameContent(upload, file));
    if (same && name !== mixedUpload) matches.push(takeOver(upload, same));
    else if (!upload.isSeparate && mayDuplicate(load))
      doubts.push({ upload: name, files: namesakes.map(({ id }) => id) });
  }
  return { matches, doubts };
}

/** Finds the loaded file that an upload is named after. Throws if it cannot be told whether there is one. */
export function matchLoadedFile(load: Load, ledger: Ledger, upload: Source): Match[] {
  const mode = effectiveMode(load.rules);
  if (ledger.has(upload.id) || (mode !== 'add-new-only' && mode !== 'add-new-and-replace-modified')) return [];
  const namesakes = [...ledger.values()].filter((entry) => isFile(entry) && nameOf(entry.id) === upload.id);
  const isOnlyOne = namesakes.length === 1 && !namesakes[0]!.sharesName;
  // The rows of a file that only counts as loaded are part of another upload, and cannot be replaced by themselves.
  const same = namesakes.find((file) => !file.uploaded && (isOnlyOne || haveSameContent(upload, file)));
  if (same) {
    const { id, fingerprint, options, sharesName } = same;
    const standsFor = { id, fingerprint, options, sharesName };
    const change = { standsFor, ...(haveSameContent(upload, same) && { fingerprint: upload.fingerprint }) };
    return [{ from: id, to: upload.id, change }];
  }
  if (namesakes.length === 0 || !mayDuplicate(load)) return [];
  throw new Fault(
    'would-double-rows',
    `"${load.dataset}" has the rows of ${quoteFirstAndCount(namesakes.map(({ id }) => id))}, and the name "${upload.id}" does not tell whether this upload corrects them. ` +
      'Nothing was loaded. To correct a file, replace it in its folder and run its job. To add these rows, use the mode keep.',
  );
}

export const matchMessage = ({ from, to }: Match) =>
  from.includes('/')
    ? `The upload "${to}" counts as the same file as "${from}", which was loaded earlier.`
    : `"${to}" counts as the same file as the upload "${from}", which was loaded earlier.`;

/** Records the answer to a doubt in the ledger, and returns a message that says so. Throws if there is no answer. */
export function settleDoubt({ dataset }: Load, ledger: Ledger, { upload, files }: Doubt, answer?: AfterUpload) {
  const found = quoteFirstAndCount(files);
  if (!answer) {
    throw new Fault(
      'would-double-rows',
      `"${dataset}" has the rows of the upload "${upload}", and the name does not tell whether ${found} holds the same rows or others. ` +
        'Adding could double rows, and replacing could lose some. Nothing was loaded.',
      {
        remedies: [
          afterUploadRemedy(`Replace the rows of the upload "${upload}" with the files`, 'replace'),
          afterUploadRemedy('Add the files to the uploaded rows, which do not hold them', 'add'),
        ],
      },
    );
  }
  if (answer === 'replace') {
    ledger.delete(upload);
    return `The rows of the upload "${upload}" are replaced by those of ${found}.`;
  }
  ledger.set(upload, { ...ledger.get(upload)!, isSeparate: true });
  return `The rows of the upload "${upload}" stay, and those of ${found} are added.`;
}
