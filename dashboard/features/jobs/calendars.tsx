import { CalendarDays } from 'lucide-react';
import { defaultWorkingWeekdays } from '../../../core/calendar/day.ts';
import type { Item } from '../../api/client.ts';
import { useFullList } from '../../api/queries.ts';
import { ParsedField } from '../../ui/forms/fields.tsx';
import { useField } from '../../ui/forms/form-state.tsx';
import type { ResourceType } from '../../ui/forms/resource-list.tsx';
import { pluralize } from '../../ui/text/numbers.ts';
import { type Holidays, readHolidays, writeHolidays } from './holiday-text.ts';
import { WeekdaysField } from './schedule-fields.tsx';

const holidaysFormat = { write: writeHolidays, read: readHolidays };

function HolidaysField() {
  const count = useField<Holidays>('holidays').value?.length ?? 0;
  return (
    <ParsedField
      at="holidays"
      label="Holidays"
      lines={8}
      full
      className="mono"
      format={holidaysFormat}
      placeholder={'2027-03-26 Good Friday\n12-25 Christmas Day\n2027-12-27 to 2027-12-31 Office closed'}
      hint={`${count > 0 ? `${pluralize(count, 'holiday')}. ` : ''}Separate dates with commas or new lines, and add a name if you like. A date without a year repeats every year.`}
    />
  );
}

export const calendars: ResourceType<Item<'GET /calendars'>> = {
  collection: 'calendars',
  useList: () => useFullList('GET /calendars'),
  noun: 'calendar',
  icon: CalendarDays,
  minRole: 'editor',
  about: 'A calendar names working days and holidays, so that a schedule can skip a day off or move its run.',
  whenDeleted: 'Its holidays and working days are deleted permanently.',
  initial: {},
  Form: () => (
    <>
      <WeekdaysField at="workingWeekdays" label="Working days" defaultValue={defaultWorkingWeekdays} />
      <HolidaysField />
    </>
  ),
  columns: [
    {
      head: 'Working days',
      className: 'grow half muted',
      cell: ({ definition }) => (definition.workingWeekdays ?? defaultWorkingWeekdays).join(', '),
    },
    { head: 'Holidays', className: 'number', cell: ({ definition }) => definition.holidays?.length ?? 0 },
  ],
};
