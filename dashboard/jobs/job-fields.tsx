import { useNames } from '../api/queries.ts';
import { Scope, useField } from '../forms/draft.tsx';
import { CheckField, Fields, TextField } from '../forms/fields.tsx';
import { Section } from '../forms/page-form.tsx';
import { YamlField } from '../forms/yaml-field.tsx';
import { RecipientFields } from '../notifications/recipient-fields.tsx';
import { DateRangeFields } from './date-range-fields.tsx';
import { EnvironmentAndPreferences } from './preference-fields.tsx';
import { TriggerFields } from './trigger-fields.tsx';

/** All of a job but its steps. */
export function JobFields() {
  const { value: dueBy } = useField<string>(['deadline', 'by']);
  const members = useNames('members');
  return (
    <>
      <Section title="Triggers" about="When it runs by itself. Add to Queue and the API always work.">
        <TriggerFields />
      </Section>
      <Section title="Date range" about="Limits a run to some days, by a date column or {date} in the path.">
        <DateRangeFields />
      </Section>
      <Section title="Notifications" about="Who hears of a run.">
        <RecipientFields at="notifications" withOccasion />
      </Section>
      <Section title="Deadline" about="Raises an alert when it is missed, also if the run never started.">
        <Fields>
          <Scope at="deadline">
            <TextField at="by" label="Done by" placeholder="No time of day" hint="Such as 7:00 AM." />
            <TextField at="within" label="No longer than" placeholder="No limit" hint="Such as 2h." />
            {dueBy && <CheckField at="workingDays" label="On working days only" />}
          </Scope>
        </Fields>
      </Section>
      <Section title="Preferences" about="The job's value goes over its environment's, and that over the default.">
        <Fields>
          <EnvironmentAndPreferences />
        </Fields>
      </Section>
      <Section title="Details" about="For the people who find this job later.">
        <Fields>
          <TextField at="description" label="Description" lines={2} full />
          <TextField at="owner" label="Owner" suggestions={members} />
          <YamlField
            at="variables"
            label="Variables"
            placeholder="region: north"
            hint="Starting values, which a launch may replace."
          />
        </Fields>
      </Section>
    </>
  );
}
