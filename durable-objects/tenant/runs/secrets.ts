import type { Run } from '../../../core/runs/run.ts';
import { hideSecrets, secretsIn } from '../../../core/runs/typed-secrets.ts';
import { viewVariables } from '../../../core/workflow/view.ts';
import { jobVersion } from '../jobs/store.ts';

const known = new WeakMap<object, string[]>();

function remembered(key: object, find: () => string[]): string[] {
  if (!known.has(key)) known.set(key, find());
  return known.get(key)!;
}

function secretsOf(run: Run): string[] {
  const { definition } = jobVersion(run.jobVersionId);
  const variables = viewVariables(run.givenVariables ?? {});
  return [
    ...remembered(definition, () => secretsIn(definition)),
    ...secretsIn([run.frozen?.environments, run.inherited, { variables }]),
  ];
}

/** Scripts and servers repeat what they were given, and causes and logs are sent to other systems. */
export const withoutSecretsOf = (run: Run, text: string) =>
  hideSecrets(
    text,
    remembered(run, () => secretsOf(run)),
  );
