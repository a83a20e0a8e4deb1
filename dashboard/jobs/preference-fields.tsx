import type { Preferences } from '../../core/model/preferences.ts';
import { defaultPreferences } from '../../core/workflow/preferences.ts';
import { Scope } from '../forms/draft.tsx';
import { NumberField, named, type Options, SelectField, TextField } from '../forms/fields.tsx';

const switches: Options<boolean> = [
  [true, 'Yes'],
  [false, 'No'],
];
const levels = named(['debug', 'info', 'notice', 'warning', 'error', 'critical']);
const defaults: Preferences = defaultPreferences;

const spelled = (value: unknown) => switches.find(([each]) => each === value)?.[1] ?? String(value ?? 'None');

/** Edits `preferences`. A field that is left unset shows the value that then holds, and where that comes from. */
export function PreferenceFields({ environment }: { environment?: { name: string; preferences: Preferences } }) {
  function fallback(key: keyof Preferences) {
    const inherited = environment?.preferences[key];
    return inherited === undefined
      ? `${key in defaults ? spelled(defaults[key]) : '24h'} (default)`
      : `${spelled(inherited)} (from ${environment!.name})`;
  }
  const choice = (at: keyof Preferences, label: string, options: Options<unknown>) => (
    <SelectField {...{ at, label, options }} unset={fallback(at)} />
  );
  return (
    <Scope at="preferences">
      <TextField at="timeout" label="Timeout" placeholder={fallback('timeout')} />
      <NumberField at="retries" label="Automatic retries" min={0} placeholder={fallback('retries')} />
      {choice('logLevel', 'Log level', levels)}
      {choice('concurrent', 'Let API launches overlap', switches)}
      {choice('stopOnFailure', 'Stop all on a failure', switches)}
      {choice('flushCaches', 'Flush caches', switches)}
    </Scope>
  );
}
