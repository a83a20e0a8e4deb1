import { eq } from 'drizzle-orm';
import { Fault } from '../../../core/fault.ts';
import type { Version } from '../../../core/model/version.ts';
import { schemaDifference } from '../../../core/recipe/schema-difference.ts';
import { db, rowStore } from '../store/database.ts';
import { usesBy } from '../store/uses.ts';
import { findVersion } from '../store/versions.ts';
import { acceptedSchemas } from '../tables/definitions.ts';

const rows = rowStore(acceptedSchemas, 'job', 'dataset');

/** Records the current columns of a job's unpinned inputs as the ones to expect. */
export function acceptSchemas(job: string) {
  db.delete(acceptedSchemas).where(eq(acceptedSchemas.job, job)).run();
  for (const { noun, name, role, version } of usesBy('job', job)) {
    const latest = noun === 'dataset' && role === 'reads' && version === null ? findVersion(name) : undefined;
    if (latest) rows.put({ job, dataset: name, columns: latest.columns });
  }
}

/** Says how each input's columns differ from the accepted ones, or from `otherwise` if the job has accepted none. */
export const describeSchemaChanges = (job: string, inputs: Version[], otherwise?: typeof findVersion) =>
  inputs.flatMap(({ dataset, columns }) => {
    const accepted = rows.get({ job, dataset }) ?? otherwise?.(dataset);
    const differences = accepted ? schemaDifference(accepted.columns, columns) : [];
    return differences.length > 0 ? [`The columns of "${dataset}" have changed: ${differences.join(' ')}`] : [];
  });

/** Throws if an input's columns differ from the accepted ones. A new input's columns are accepted as they are. */
export function rejectChangedSchemas(job: string, inputs: Version[]) {
  const changes = describeSchemaChanges(job, inputs);
  for (const { dataset, columns } of inputs) if (!rows.get({ job, dataset })) rows.put({ job, dataset, columns });
  if (changes.length > 0)
    throw new Fault('schema-changed', `${changes.join(' ')} Accept the change to go on.`, {
      remedies: [{ label: 'Accept the new columns', change: {} }],
    });
}

/** The same for a test run, which stores nothing. A new input is expected to keep the columns that it really has. */
export function rejectChangedSchemasInTest(job: string, inputs: Version[]) {
  const changes = describeSchemaChanges(job, inputs, findVersion);
  if (changes.length > 0)
    throw new Fault('schema-changed', `${changes.join(' ')} A real run would stop here until the change is accepted.`);
}
