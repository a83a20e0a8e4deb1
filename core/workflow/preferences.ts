import type { Preferences } from '../model/preferences.ts';
import type { ChainStep, Step, Steps } from '../model/step.ts';

/** The preferences that are set in one place, such as a job, a step or an environment. An earlier layer wins. */
export interface PreferenceLayer {
  origin: string;
  values: Preferences;
}

export type Environments = [name: string, values: Preferences][];

export const defaultTimeout = '24h';

export const defaultPreferences = {
  retries: 5,
  concurrent: false,
  stopOnFailure: false,
  flushCaches: false,
  logLevel: 'info',
  workers: 4,
  executionMode: 'serverless',
  cpuLimit: '4s',
} as const;

export function preferenceLayers(
  origin: string,
  holder: { preferences?: Preferences; environment?: string },
  environments: Environments,
): PreferenceLayer[] {
  const layers = holder.preferences ? [{ origin, values: holder.preferences }] : [];
  const environment = environments.find(([name]) => name === holder.environment);
  return environment
    ? [...layers, { origin: `environment "${environment[0]}" of ${origin}`, values: environment[1] }]
    : layers;
}

/** Returns the first layer that sets a preference. `false` and `null` count as set. */
export const decidingLayer = (layers: PreferenceLayer[], key: keyof Preferences) =>
  layers.find(({ values }) => values[key] !== undefined);

export function preference<Key extends keyof typeof defaultPreferences>(layers: PreferenceLayer[], key: Key) {
  return (decidingLayer(layers, key)?.values[key] ?? defaultPreferences[key]) as NonNullable<Preferences[Key]>;
}

/** Yields every step with its preference layers, its path, its own and its parents' names, and the chain around it. */
export function* stepsWithLayers(
  steps: Steps,
  outer: PreferenceLayer[],
  environments: Environments,
  above: { path: string[]; names: string[]; chain?: ChainStep } = { path: ['steps'], names: [] },
): Generator<{ step: Step; layers: PreferenceLayer[]; path: string[]; names: string[]; chain?: ChainStep }> {
  for (const [name, step] of Object.entries(steps)) {
    const layers = [...outer, ...preferenceLayers(`step "${name}"`, step, environments)];
    const path = [...above.path, name];
    const names = [...above.names, name];
    const { chain } = above;
    yield { step, layers, path, names, chain };
    if ('steps' in step)
      yield* stepsWithLayers(step.steps, layers, environments, { path: [...path, 'steps'], names, chain });
    if (step.type === 'chain')
      yield* stepsWithLayers({ task: step.task }, layers, environments, { path, names, chain: step });
  }
}
