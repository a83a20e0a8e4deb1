import type { Job } from '../../../core/model/job.ts';
import { useGet } from '../../api/queries.ts';
import { Fields, ParsedField, TextField } from '../../ui/forms/fields.tsx';
import { FormDialog } from '../../ui/forms/form-dialog.tsx';
import { FieldScope } from '../../ui/forms/form-state.tsx';
import { DayFields } from './date-range-fields.tsx';
import { launchJob, toastLaunch } from './launch.tsx';

const jsonFormat = {
  write: (value: unknown) => JSON.stringify(value),
  read(text: string): unknown {
    // A number too long for a double is sent as text, which the server converts without rounding.
    if (/^-?[\d.]{16,}$/.test(text)) return text;
    try {
      return JSON.parse(text);
    } catch {
      return text;
    }
  },
};

export function RunOptions({ job }: { job: Job | undefined }) {
  const types = new Map(Object.entries(job?.variableTypes ?? {}));
  const variables = { ...Object.fromEntries([...types.keys()].map((name) => [name, null])), ...job?.variables };
  return (
    <>
      <FieldScope at="dateRange">
        <DayFields />
      </FieldScope>
      {Object.entries(variables).map(([name, value]) => {
        const field = { at: ['variables', name], label: name, full: true };
        return typeof value === 'string' || types.get(name) === 'text' ? (
          <TextField key={name} {...field} placeholder={String(value ?? 'Not set')} keepSpaces />
        ) : (
          <ParsedField
            key={name}
            {...field}
            placeholder={value === null ? 'Not set' : JSON.stringify(value)}
            format={jsonFormat}
          />
        );
      })}
    </>
  );
}

export function ExecuteDialog({ job }: { job: string }) {
  return (
    <FormDialog
      title={`Execute ${job}`}
      description="These settings apply to this run only. Empty fields use the job's values."
      submitLabel="Add to Queue"
      onSubmit={async (values) => toastLaunch(await launchJob(job, values))}
    >
      <Fields>
        <RunOptions job={useGet('GET /jobs/{name}', { name: job }).data} />
      </Fields>
    </FormDialog>
  );
}
