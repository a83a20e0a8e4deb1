import { parse } from '../../core/model/parse.ts';
import { project } from '../../core/model/project.ts';
import { checkDraft } from '../../core/recipe/check-draft.ts';
import { findClusters } from '../../engine/preview/find-clusters.ts';
import { previewProject } from '../../engine/preview/preview-project.ts';
import { memoryDataset } from '../support/library.ts';
import { assertComplete, testLimits } from './support/boundary.ts';
import { listOf, textOf } from './support/sizes.ts';

const mebibyte = 1 << 20;

/** Reads a dataset as often as `copies` says, by appending it to itself, so that little need be stored. */
async function runPreview(preview, request, columns, rows, copies = 1) {
  const dataset = memoryDataset(columns);
  await dataset.load([{ rows, fingerprint: '' }]);
  const trial = {
    project: parse(project, { base: 'a', steps: listOf(copies - 1, () => ({ type: 'append', dataset: 'a' })) }),
    inputs: [{ ...dataset.version, dataset: 'a', version: 1 }],
    owner: 'test',
    sampleRows: 2e6,
    now: 0,
    timeZone: 'UTC',
  };
  return preview(trial, request, dataset.context);
}
const texts = (count, length) => listOf(count, (at) => [String(at).padEnd(length, 'x')]);
const noRowsShown = { offset: 1e7, profile: false };

async function expectExactCount(hundredThousands) {
  const rows = listOf(100_000, () => [1]);
  assertComplete((await runPreview(previewProject, noRowsShown, 'n:integer', rows, hundredThousands)).rowCountIsExact);
}

async function expectFullProfile(megabytes) {
  // A number takes 16 bytes while it is held.
  const rows = listOf(mebibyte / 16, (at) => [at]);
  const { rowCount, profiledRows } = await runPreview(previewProject, {}, 'n:integer', rows, megabytes);
  assertComplete(profiledRows === rowCount);
}

function checkSchemas(schemas) {
  const schema = listOf(1000, (at) => ({ name: `c${at}`, type: 'text' }));
  const steps = listOf(schemas - 1, () => ({ type: 'filter', keep: 'true' }));
  assertComplete(!checkDraft({ base: 'a', steps }, () => schema).schemas.includes(null));
}

testLimits([
  [
    'bytes in the rows shown',
    8 * mebibyte,
    (n) => runPreview(previewProject, {}, 't', [...texts(7, mebibyte), [textOf(n - 7 * mebibyte)]]),
    /^preview-too-large.*Ask for fewer of them/,
  ],
  [
    'readings of 4 MB',
    240,
    (n) => runPreview(previewProject, noRowsShown, 't', texts(4, mebibyte), n),
    /^preview-too-large.*too much work/,
    250,
  ],
  ['hundreds of thousands of rows that are counted', 20, expectExactCount, /cut short/],
  ['MB that are profiled', 8, expectFullProfile, /cut short/],
  [
    'values of 1,000 characters that are compared for clusters',
    2000,
    async (n) => assertComplete(!(await runPreview(findClusters, { column: 't' }, 't', texts(n, 1000))).hasMoreValues),
    /cut short/,
  ],
  ['thousands of columns in the response of a check', 100, checkSchemas, /cut short/],
]);
