import { isDeepStrictEqual } from 'node:util';
import { mapSecrets } from '../../core/access/masking.ts';
import { withoutSecrets } from '../../core/definitions/placeholders.ts';
import { inSavingOrder } from '../../core/definitions/saving-order.ts';
import type { Connection } from '../../core/model/connection.ts';
import { type DefinitionsFile, definitionsFile, namedSections } from '../../core/model/definitions-file.ts';
import { secretMask } from '../../core/model/secret-mask.ts';
import type { Change } from './change.ts';
import { collectionName, type SavedDefinitions } from './saved-definitions.ts';

/** Returns the definition as a `GET` would return it. */
const withMaskedSecrets = (section: string, definition: object) =>
  section === 'connections' ? mapSecrets(definition as Connection, () => secretMask) : definition;

/** Puts fields in the schema's order, so that JSON text can be compared. The order of steps and aggregates is kept. */
function inSchemaOrder(section: (typeof namedSections)[number], definition: object): object {
  return definitionsFile.shape[section].safeParse({ any: definition }).data?.any ?? definition;
}

/** A job is pinned to the input versions it was saved with. Returns why it must be saved again, if a pin is stale. */
async function stalePinReason(job: string, file: DefinitionsFile, saved: SavedDefinitions, earlier: Change[]) {
  const { pins } = (await saved.status(job))!;
  const isChanging = (section: string, name: string) =>
    earlier.some((change) => change.section === section && change.name === name);
  for (const [name, pinned] of Object.entries(pins.datasets)) {
    if (file.datasets?.[name]?.file === undefined) continue;
    if (isChanging('datasets', name) || (await saved.dataset(name))?.latest !== pinned)
      return `takes the new version of the dataset "${name}"`;
  }
}

/** Unchanged definitions are skipped, because saving a job pins the latest versions and accepts changed schemas. */
export async function planDefinitions(file: DefinitionsFile, saved: SavedDefinitions, uploads: Change[]) {
  const entries = inSavingOrder(file);
  const existing = await Promise.all(entries.map(({ section, name }) => saved.find(section, name)));
  await Promise.all(entries.map(({ section, name }, at) => section === 'jobs' && existing[at] && saved.status(name)));
  const changes: Change[] = [];
  for (const [at, { section, name, definition }] of entries.entries()) {
    const apply = () => saved.client.call(`PUT /${collectionName(section)}/{name}`, { name, body: definition });
    const before = existing[at] && inSchemaOrder(section, existing[at]);
    const after = withMaskedSecrets(section, definition);
    if (JSON.stringify(before) !== JSON.stringify(after)) {
      const shown = { before: withoutSecrets(section, before), after: withoutSecrets(section, after) };
      const why = JSON.stringify(shown.before) === JSON.stringify(shown.after) ? 'a secret differs' : undefined;
      changes.push({ section, name, action: before ? 'change' : 'add', why, ...shown, apply });
    } else if (!isDeepStrictEqual(after, definition)) {
      changes.push({ section, name, action: 'resend', why: 'its secrets are sent again', apply });
    } else if (section === 'jobs') {
      const why = await stalePinReason(name, file, saved, [...uploads, ...changes]);
      if (why) changes.push({ section, name, action: 'change', why, apply });
    }
  }
  return changes;
}

/** Prunes only the sections that the file has. Service accounts are never pruned, as that would delete their keys. */
export async function planRemovals(file: DefinitionsFile, saved: SavedDefinitions): Promise<Change[]> {
  const notInFile: Record<string, object> = {};
  for (const section of namedSections.filter((each) => file[each] && each !== 'serviceAccounts')) {
    const names = (await saved.list(`GET /${collectionName(section)}`, {})).map(({ name }) => name);
    const others = names.filter((name) => !Object.hasOwn(file[section]!, name));
    notInFile[section] = Object.fromEntries(
      await Promise.all(others.map(async (name) => [name, await saved.find(section, name)])),
    );
  }
  return inSavingOrder(notInFile)
    .reverse()
    .map(({ section, name, definition }) => ({
      section,
      name,
      action: 'remove',
      before: withoutSecrets(section, definition),
      apply: () => saved.client.call(`DELETE /${collectionName(section)}/{name}`, { name }),
    }));
}
