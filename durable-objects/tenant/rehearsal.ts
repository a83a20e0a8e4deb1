import { requireNeed } from '../../core/access/rights.ts';
import { inSavingOrder } from '../../core/definitions/saving-order.ts';
import { Fault, type Flaw } from '../../core/fault.ts';
import { isBuiltInConnection } from '../../core/model/connection.ts';
import type { DefinitionsFile, NamedSection } from '../../core/model/definitions-file.ts';
import type { Job } from '../../core/model/job.ts';
import { referencesOf } from '../../core/runs/references.ts';
import { datasetRows } from './catalogue/versions.ts';
import { setJobActivity } from './jobs/activation.ts';
import { usageNotificationOperations } from './notifications/usage-warning.ts';
import type { Transaction } from './transaction.ts';

type Savers = Record<NamedSection, { put(tx: Transaction, name: string, definition: never): unknown }>;

const forAdmins = ['timeZone', 'connections', 'serviceAccounts', 'usageNotifications'];

/**
 * Saves a file's definitions to learn what is wrong with them together, and undoes it all by throwing `rehearsed`
 * with the flaws. A dataset that has a `file` is about to be replaced, so its columns count as unknown.
 */
export function rehearse(tx: Transaction, file: DefinitionsFile, savers: Savers): never {
  const flaws: Flaw[] = [];
  const unsaved = new Set<string>();
  const incoming = Object.keys(file.datasets ?? {}).filter((name) => file.datasets![name]!.file !== undefined);
  const awaitsUpload = ({ path }: Flaw) => path.at(-2) === 'inputs' && incoming.includes(path.at(-1) as string);

  function succeeds(at: Flaw['path'], save: () => unknown): boolean {
    try {
      if (tx.caller && forAdmins.includes(at[0] as string)) requireNeed(tx.caller, { role: 'admin' });
      save();
      return true;
    } catch (error) {
      if (!(error instanceof Fault) || error.details.status === 403) throw error;
      const found = error.details.flaws ?? [{ path: [], message: error.message }];
      flaws.push(
        ...found.filter((flaw) => !awaitsUpload(flaw)).map((flaw) => ({ ...flaw, path: [...at, ...flaw.path] })),
      );
      return false;
    }
  }

  for (const name of incoming) datasetRows.remove({ name });
  if (file.timeZone) succeeds(['timeZone'], () => {});
  for (const { section, name, definition } of inSavingOrder(file)) {
    // A job that names something faulty would only repeat that fault.
    const needs = section === 'jobs' ? [...referencesOf(definition as Job)] : [];
    const isSaved =
      !needs.some((need) => unsaved.has(`${need.noun}s/${need.name}`)) &&
      succeeds([section, name], () => {
        if (section === 'connections' && isBuiltInConnection(name))
          throw new Fault('built-in', `"${name}" is built in, and has no definition.`);
        savers[section].put(tx, name, definition as never);
      });
    if (!isSaved) unsaved.add(`${section}/${name}`);
  }
  for (const [at, { job, trigger }] of (file.deactivated ?? []).entries())
    if (!unsaved.has(`jobs/${job}`)) succeeds(['deactivated', at], () => setJobActivity(tx, job, trigger, {}));
  const { usageNotifications } = file;
  if (usageNotifications)
    succeeds(['usageNotifications'], () => usageNotificationOperations.put(tx, usageNotifications));
  throw new Fault('rehearsed', 'Nothing was saved.', { flaws: flaws.slice(0, 100) });
}
