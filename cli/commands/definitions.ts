import { structuredPatch } from 'diff';
import { stringify } from 'yaml';
import { inSavingOrder } from '../../core/definitions/saving-order.ts';
import { Fault } from '../../core/fault.ts';
import type { Client } from '../client.ts';
import { type Change, headingOf, viewChange } from '../definitions/change.ts';
import { Plan } from '../definitions/plan.ts';
import { resolveDefinitions } from '../definitions/resolve.ts';
import { SavedDefinitions } from '../definitions/saved.ts';
import { readSource } from '../definitions/source.ts';
import { endWith } from '../exit-codes.ts';
import { connect, type ServerChoice } from '../logins.ts';
import { conclude, counted, type Line, note, say } from '../terminal.ts';
import { type PlaceChoice, serverUnlessLocal, withThrowAway } from '../throw-away.ts';

type Options = ServerChoice & { prune?: boolean };

export async function planFor(client: Client, path: string, { forSaving = false, prune = false } = {}) {
  const source = readSource(path);
  const saved = new SavedDefinitions(client);
  return Plan.of(source, await resolveDefinitions(source, saved, forSaving), saved, { prune });
}

async function checkOnServer(client: Client, path: string) {
  const plan = await planFor(client, path);
  await plan.check();
  return plan;
}

async function checkAlone(path: string) {
  const source = readSource(path);
  const file = await resolveDefinitions(source, undefined, false);
  return withThrowAway({}, async (client) => {
    const plan = await Plan.of(source, file, new SavedDefinitions(client));
    await plan.upload();
    return plan;
  });
}

export async function validate(path: string, options: PlaceChoice) {
  const server = await serverUnlessLocal(options);
  const { source, file } = await (server ? checkOnServer(server, path) : checkAlone(path));
  const definitions = inSavingOrder(file).length;
  conclude(
    { valid: true, file: source.file, definitions, server: server?.url ?? null },
    `${source.file} is valid${server ? ` for ${server.url}` : ''}: ${counted(definitions, 'definition')}.`,
  );
}

function linesOf({ before, after }: Change): Line[] {
  const [old, next] = [before, after].map((each) =>
    each === undefined ? '' : stringify(each, { aliasDuplicateObjects: false, lineWidth: 0 }),
  );
  const { hunks } = structuredPatch('', '', old!, next!, '', '', { context: 3 });
  const lines = hunks.flatMap((hunk, at) => (at > 0 ? [' …', ...hunk.lines] : hunk.lines));
  return lines.map((line) => [
    [line[0] === '+' ? 'green' : line[0] === '-' ? 'red' : 'dim', `    ${line[0]} ${line.slice(1)}`],
  ]);
}

export async function diff(path: string, { prune, ...choice }: Options) {
  const { changes } = await planFor(connect(choice), path, { prune });
  const differences = changes.filter(({ action }) => action !== 'resend');
  for (const { name } of changes.filter(({ action }) => action === 'resend'))
    note(`The secrets of "${name}" cannot be read back, so they were not compared.`);
  conclude(
    { changes: differences.map(viewChange) },
    ...differences.flatMap((change) => [headingOf(change), ...linesOf(change)]),
    differences.length > 0 ? `${counted(differences.length, 'difference')}.` : 'There are no differences.',
  );
  endWith(differences.length > 0 ? 'negative' : 'done');
}

export async function apply(path: string, { prune, ...choice }: Options) {
  const client = connect(choice);
  const plan = await planFor(client, path, { forSaving: true, prune });
  const made: Change[] = [];
  await plan
    .apply((change) => {
      made.push(change);
      say(headingOf(change));
    })
    .catch((error) => {
      if (error instanceof Fault && made.length > 0) note('The changes above stand. Applying again makes the rest.');
      throw error;
    });
  conclude(
    { changes: made.map(viewChange) },
    made.length > 0 ? `Made ${counted(made.length, 'change')} on ${client.url}.` : 'There was nothing to change.',
  );
}
