import { parseWeekday } from '../../../core/calendar/parse-time.ts';
import type { Schedule } from '../../../core/model/schedule.ts';
import { usePreview, useTenant } from '../../api/queries.ts';
import { useDebounced } from '../../lib/use-debounced.ts';
import {
  Choices,
  Collapsible,
  labelOptions,
  type Options,
  ParsedField,
  Select,
  SelectField,
  TextField,
  toOptions,
  ZoneField,
} from '../../ui/forms/fields.tsx';
import { type FieldKey, useField } from '../../ui/forms/form-state.tsx';
import { ResourceField } from '../../ui/forms/resource-field.tsx';
import { fieldErrors } from '../../ui/forms/submit-error.tsx';
import { ServerMessage } from '../../ui/links.tsx';
import { splitList } from '../../ui/text/lists.ts';
import { dayMs, formatterInZone } from '../../ui/text/time.ts';

const kinds = {
  once: 'Once',
  every: 'Interval',
  hourly: 'Hourly',
  daily: 'Daily',
  weekly: 'Weekly',
  monthly: 'Monthly',
  cron: 'Cron',
};
type Kind = keyof typeof kinds;

const defaultTime = '7:00 AM';

export const defaultSchedule: Schedule = { weekly: { on: 'Mon', at: defaultTime } };

const initialSchedule = (kind: Kind, at: string | string[] = defaultTime): Schedule =>
  ({
    once: { once: `${new Date(Date.now() + dayMs).toISOString().slice(0, 10)} 07:00` },
    every: { every: '30m' },
    hourly: { hourly: { minute: 0 } },
    daily: { daily: { at } },
    weekly: { weekly: { on: 'Mon', at } },
    monthly: { monthly: { on: 1, at } },
    cron: { cron: '0 7 * * 1-5' },
  })[kind];

const weekdays = ['Mon', 'Tue', 'Wed', 'Thu', 'Fri', 'Sat', 'Sun'];
const weekdayNames = ['Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday', 'Sunday'];
const halfHours = Array.from(
  { length: 48 },
  (_, at) => `${(at >> 1) % 12 || 12}:${at % 2 ? '30' : '00'} ${at < 24 ? 'AM' : 'PM'}`,
);

const oneOrMoreFormat = <Item,>(readItem: (text: string) => Item) => ({
  isList: true,
  write: (value: Item | Item[]) => [value].flat().join(', '),
  read(text: string) {
    const items = splitList(text);
    return items.length > 1 ? items.map(readItem) : readItem(items[0] ?? '');
  },
});

interface WeekdaysFieldProps {
  at: FieldKey;
  label: string;
  defaultValue?: string[];
}

export function WeekdaysField({ at, label, defaultValue = [] }: WeekdaysFieldProps) {
  const { value = defaultValue, set, error } = useField<string | string[]>(at);
  const dayNumbers = [value].flat().map(parseWeekday);
  return (
    <Choices
      multiple
      label={label}
      error={error}
      options={toOptions(weekdays)}
      chosen={weekdays.filter((day) => dayNumbers.includes(parseWeekday(day)))}
      onChange={set}
    />
  );
}

const dayOptions = (max: number): Options<number | string> => [
  ...Array.from({ length: max }, (_, at) => [at + 1, String(at + 1)] as const),
  ['last', 'Last'],
];
const ordinals: Options<number | string> = [
  [1, 'First'],
  [2, 'Second'],
  [3, 'Third'],
  [4, 'Fourth'],
  [5, 'Fifth'],
  ['last', 'Last'],
];
const monthDayKinds = { day: 'A day of the month', weekday: 'A weekday', workingDay: 'A working day' };

function MonthDayFields() {
  const at = ['monthly', 'on'];
  const { value, set } = useField<unknown>(at);
  const kind = (['weekday', 'workingDay'] as const).find((key) => key in Object(value)) ?? 'day';
  const initialValues = { day: 1, weekday: { weekday: 'Monday', nth: 1 }, workingDay: { workingDay: 1 } };
  return (
    <>
      <Select<keyof typeof monthDayKinds>
        label="On"
        options={labelOptions(monthDayKinds)}
        value={kind}
        onChange={(next) => set(initialValues[next])}
      />
      {kind === 'day' && (
        <SelectField at={at} label="Day" options={dayOptions(31)} hint="A short month uses its last day." />
      )}
      {kind === 'workingDay' && <SelectField at={[...at, 'workingDay']} label="Working day" options={dayOptions(23)} />}
      {kind === 'weekday' && <SelectField at={[...at, 'nth']} label="Which" options={ordinals} />}
      {kind === 'weekday' && <SelectField at={[...at, 'weekday']} label="Weekday" options={toOptions(weekdayNames)} />}
    </>
  );
}

function NextTimes({ schedule, zone }: { schedule: Schedule; zone: string | undefined }) {
  const trigger = useDebounced(schedule);
  const { data, error, isPlaceholderData } = usePreview('POST /schedules/preview', { body: { trigger, count: 5 } });
  // Formatting throws on an invalid time zone, so the typed zone is used only after the server has accepted it.
  const format = formatterInZone(error || isPlaceholderData || !data ? zone : (trigger.timeZone ?? zone));
  return (
    <div className="next-times full" role="status">
      {error ? (
        <p className="field-error">
          <ServerMessage text={fieldErrors(error)[0]?.message ?? error.message} />
        </p>
      ) : (
        <>
          <b>{data?.text ?? 'Working out the next times…'}</b>
          {data?.next.length === 0 && (
            <p className="field-error">This schedule never fires. Choose a time in the future.</p>
          )}
          <ol aria-label="Next times">
            {data?.next.map((at) => (
              <li key={at}>{format(at)}</li>
            ))}
          </ol>
        </>
      )}
    </div>
  );
}

const holidayRules = {
  skip: 'Skip the run',
  'next-working-day': 'Run on the next working day',
  'previous-working-day': 'Run on the working day before',
};

export function ScheduleFields() {
  const { value: schedule = defaultSchedule, set } = useField<Schedule>();
  const zone = useTenant().data?.timeZone;
  const kind = (Object.keys(kinds) as Kind[]).find((key) => key in schedule) ?? 'cron';
  const { timeZone, calendar, onHoliday } = schedule;
  const { value: at } = useField<string | string[]>([kind, 'at']);
  return (
    <>
      <Choices
        label="Repeat"
        options={labelOptions(kinds)}
        chosen={[kind]}
        onChange={([next]) => set({ ...initialSchedule(next!, at), timeZone, calendar, onHoliday })}
      />
      {kind === 'once' && <TextField at="once" label="At" required hint="Such as 2027-03-01 7:00 AM." />}
      {kind === 'every' && <TextField at="every" label="Every" required hint="Such as 15m, 2h or 3d." />}
      {kind === 'every' && <TextField at="start" label="Starting" placeholder="When saved" />}
      {kind === 'hourly' && (
        <ParsedField
          at={['hourly', 'minute']}
          label="At minute"
          required
          format={oneOrMoreFormat(Number)}
          hint="One or several, such as 0, 30."
        />
      )}
      {kind === 'weekly' && <WeekdaysField at={['weekly', 'on']} label="On" />}
      {kind === 'monthly' && <MonthDayFields />}
      {(kind === 'daily' || kind === 'weekly' || kind === 'monthly') && (
        <ParsedField
          at={[kind, 'at']}
          label="At"
          required
          suggestions={halfHours}
          format={oneOrMoreFormat(String)}
          hint="Or several: 7:00 AM, 19:30."
        />
      )}
      {kind === 'cron' && (
        <TextField
          at="cron"
          label="Cron expression"
          required
          className="mono"
          hint="Five fields are Unix; six or seven are Quartz."
        />
      )}
      <ZoneField at="timeZone" label="Time zone" placeholder={zone} />
      <Collapsible label="Holidays and weekends" open={Boolean(calendar ?? onHoliday)}>
        <ResourceField at="calendar" label="Calendar" collection="calendars" unset="Monday to Friday" />
        <SelectField
          at="onHoliday"
          label="On a day off"
          options={labelOptions(holidayRules)}
          unset={calendar ? 'Default (skip the run)' : 'Run anyway'}
        />
      </Collapsible>
      <NextTimes schedule={schedule} zone={zone} />
    </>
  );
}
