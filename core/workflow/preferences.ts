import type { Preferences } from '../model/preferences.ts';

/** Preferences from one place. In a list of layers the earlier one wins. */
export interface Layer {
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
} as const;

export function layersOf(
  origin: string,
  holder: { preferences?: Preferences; environment?: string },
  environments: Environments,
): Layer[] {
  const layers = holder.preferences ? [{ origin, values: holder.preferences }] : [];
  const environment = environments.find(([name]) => name === holder.environment);
  return environment
    ? [...layers, { origin: `environment "${environment[0]}" of ${origin}`, values: environment[1] }]
    : layers;
}

/** Unset falls through; `false` and `null` do not. */
export const decidingLayer = (layers: Layer[], key: keyof Preferences) =>
  layers.find(({ values }) => values[key] !== undefined);

export function preference<Key extends keyof typeof defaultPreferences>(layers: Layer[], key: Key) {
  return (decidingLayer(layers, key)?.values[key] ?? defaultPreferences[key]) as NonNullable<Preferences[Key]>;
}
