import type { DatasetView } from '../../../core/model/dataset.ts';
import { useGet } from '../../api/queries.ts';
import { Choices, labelOptions } from '../../ui/forms/fields.tsx';
import { useField } from '../../ui/forms/form-state.tsx';
import { sourceText } from './origin.ts';

type ManualImport = NonNullable<DatasetView['manual']>;

const answers = labelOptions({ once: 'Only this once', always: 'From now on' });

const fingerprint = ({ from, parse }: Partial<ManualImport>) =>
  JSON.stringify([from, { ...parse, redetect: undefined }], (_, value) =>
    value?.constructor === Object ? Object.fromEntries(Object.entries(value).sort()) : value,
  );

/** Edits `remember`: whether an import that differs from the dataset's remembered one takes its place. */
export function RememberSourceField({ dataset, manual }: { dataset: string; manual: ManualImport }) {
  const { value: load = {} } = useField<Partial<ManualImport>>();
  const { value: remembers, set } = useField<boolean>('remember');
  const jobs = useGet('GET /datasets/{name}/lineage', { name: dataset }).data?.repeatedBy ?? [];
  if (!remembers && fingerprint(load) === fingerprint(manual)) return null;
  const names = new Intl.ListFormat('en').format(jobs.map((job) => `"${job}"`));
  const who = jobs.length === 0 ? 'Automate' : `The ${jobs.length === 1 ? 'job' : 'jobs'} ${names}`;
  return (
    <>
      <Choices
        label="Use this source and these parse options"
        options={answers}
        chosen={[remembers ? 'always' : 'once']}
        onChange={([answer]) => set(answer === 'always' || undefined)}
      />
      <p className="field-hint full">
        {remembers
          ? `${who} will repeat this import, instead of the earlier one from ${sourceText(manual.from)}.`
          : `${who} will still repeat the earlier import, from ${sourceText(manual.from)}.`}
      </p>
    </>
  );
}
