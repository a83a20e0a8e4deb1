import type { DatasetView } from '../../../core/model/dataset.ts';
import { effectiveMode, matchesByIdentifiers } from '../../../core/model/load-rules.ts';
import type { Step } from '../../../core/model/step.ts';
import type { ImportStep } from '../../../core/workflow/steps/import.ts';
import { api, listAll } from '../../api/client.ts';
import { addingMode } from './later-files.tsx';
import { getOrigin, type Origin } from './origin.ts';
import { fixedFolder } from './source-fields.tsx';

/** How a dataset's rows were loaded. For a restored version, that is how the original's were, if it is still kept. */
async function loadOrigin(dataset: DatasetView): Promise<Origin> {
  if (!getOrigin(dataset).restored) return getOrigin(dataset);
  const { trace } = await api.call('GET /datasets/{name}/lineage', { name: dataset.name });
  return (trace.find(({ origin }) => !origin?.restored)?.origin ?? {}) as Origin;
}

/** Proposes the step that keeps a dataset up to date. `needsSource` is set if its rows came from no connection. */
export async function proposeImport(dataset: string): Promise<{ load: ImportStep; needsSource?: boolean }> {
  const found = (await listAll('GET /datasets')).find(({ name }) => name === dataset);
  const { upload, parse: savedOptions = {}, from, rules } = found ? await loadOrigin(found) : ({} as Origin);
  // Adding everything is right for one load by hand, but a job would add the same rows on every run.
  const addsAll = rules && effectiveMode(rules) === 'keep' && !matchesByIdentifiers(rules.write);
  const step: ImportStep = { type: 'import', dataset, ...rules, ...(addsAll && { mode: addingMode }) };
  if (found?.manual) return { load: step };
  const { redetect: _, ...parse } = savedOptions;
  const extension = /\.\w+(\.gz|\.zst)?$/.exec(upload ?? '')?.[0] ?? '.csv';
  const needsSource = found !== undefined && !from;
  const load: ImportStep = {
    ...step,
    from: from ?? { connection: 'inbox', path: `${dataset}/*${extension}` },
    parse: Object.keys(parse).length > 0 ? parse : undefined,
    ...(needsSource && { mode: addingMode }),
  };
  return { load, needsSource };
}

/** Makes the inbox folder that a step reads, so that it can be opened under Files before its first file arrives. */
export async function makeSourceFolder(step: Step | undefined) {
  const path = step?.type === 'import' && step.from?.connection === 'inbox' && fixedFolder(step.from.path ?? '');
  // The job does not depend on this, since a file that is put there makes the folder too.
  if (path)
    await api
      .call('PUT /folders/{connection}/{path}', { connection: 'inbox', path: path.slice(0, -1) })
      .catch(() => {});
}
