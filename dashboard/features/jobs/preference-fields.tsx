import type { Preferences } from '../../../core/model/preferences.ts';
import { defaultPreferences, defaultTimeout } from '../../../core/workflow/preferences.ts';
import { useFullList, useNames } from '../../api/queries.ts';
import { Collapsible, NumberField, type Options, SelectField, TextField, toOptions } from '../../ui/forms/fields.tsx';
import { FieldScope, useField } from '../../ui/forms/form-state.tsx';
import { ResourceField } from '../../ui/forms/resource-field.tsx';
import { YamlField } from '../../ui/forms/yaml-field.tsx';
import { formatValue } from '../../ui/text/labels.ts';
import { preferenceLabel } from '../../ui/text/preference-labels.ts';
import { PerimeterFields, SegmentationFields } from './scale-fields.tsx';

const yesNoOptions: Options<boolean> = [
  [true, 'Yes'],
  [false, 'No'],
];
const levels = toOptions(['debug', 'info', 'notice', 'warning', 'error', 'critical']);
const defaults: Preferences = { ...defaultPreferences, timeout: defaultTimeout };

interface PreferenceFieldsProps {
  environment?: { name: string; preferences: Preferences };
  isForStep?: boolean;
}

/** Edits `preferences`. An unset field shows the value that it inherits, and where that value comes from. */
export function PreferenceFields({ environment, isForStep }: PreferenceFieldsProps) {
  const { perimeter, segmentation, executionMode, params } = useField<Preferences>('preferences').value ?? {};
  function inheritedValueText(key: keyof Preferences) {
    const inherited = environment?.preferences[key];
    return inherited === undefined
      ? `${formatValue(defaults[key])} (default)`
      : `${formatValue(inherited)} (from ${environment!.name})`;
  }
  const choice = (at: keyof Preferences, label: string, options: Options<unknown>) => (
    <SelectField {...{ at, label, options }} unset={inheritedValueText(at)} />
  );
  return (
    <FieldScope at="preferences">
      <TextField at="timeout" label="Timeout" placeholder={inheritedValueText('timeout')} />
      <NumberField
        at="retries"
        label={preferenceLabel('retries')}
        min={0}
        placeholder={inheritedValueText('retries')}
      />
      {choice('logLevel', 'Log level', levels)}
      {!isForStep && choice('concurrent', preferenceLabel('concurrent'), yesNoOptions)}
      {choice('stopOnFailure', preferenceLabel('stopOnFailure'), yesNoOptions)}
      {choice('flushCaches', 'Flush caches', yesNoOptions)}
      {choice('serviceAccount', preferenceLabel('serviceAccount'), toOptions(useNames('service-accounts')))}
      <Collapsible label="Perimeter and scale" open={Boolean(perimeter ?? segmentation ?? executionMode)}>
        <PerimeterFields unset={inheritedValueText('perimeter')} />
        <hr />
        <SegmentationFields unset={inheritedValueText('segmentation')} />
        <hr />
        <NumberField
          at="workers"
          label={preferenceLabel('workers')}
          min={1}
          placeholder={inheritedValueText('workers')}
        />
        <TextField at="cpuLimit" label={preferenceLabel('cpuLimit')} placeholder={inheritedValueText('cpuLimit')} />
        {(!isForStep || executionMode) &&
          choice('executionMode', 'Execution mode', [
            ['serverless', 'Serverless'],
            ['always-up', 'Always up'],
          ])}
      </Collapsible>
      <Collapsible label="For scripts" open={Boolean(params)}>
        <YamlField at="params" label="Params" placeholder="region: north" />
        <TextField at="languageVersion" label="Language version" type="date" />
      </Collapsible>
    </FieldScope>
  );
}

export function EnvironmentAndPreferences({ isForStep }: { isForStep?: boolean }) {
  const { value: chosen } = useField<string>('environment');
  const environment = useFullList('GET /environments').data?.find(({ name }) => name === chosen);
  return (
    <>
      <ResourceField at="environment" label="Environment" collection="environments" unset="None" full />
      <PreferenceFields
        isForStep={isForStep}
        environment={environment && { name: environment.name, ...environment.definition }}
      />
    </>
  );
}
