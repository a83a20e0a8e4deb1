import { canCast } from '../../columns/cast.ts';
import { maxDecimalDigits } from '../../columns/exact.ts';
import type { Entry, Site } from '../entry.ts';
import { fail } from '../failure.ts';
import { castKernel } from '../kernels/cast.ts';
import { cellTypeOf, decimalType, familyOf, isScalarType, type ScalarType } from '../scalar.ts';
import { castValue, numeralValue, typeName, type Value, type ValueType, valueToText } from '../value.ts';

const cast = {
  make:
    ({ type }: Site) =>
    (value: Value) =>
      castValue(value, type as ScalarType),
  kernel: castKernel,
};

const castTo = (type: ScalarType): Pick<Entry, 'make' | 'kernel' | 'returns'> => ({
  ...cast,
  returns: ([from]) => castType(from!, type),
});

function castType(from: ValueType, to: ScalarType): ScalarType {
  const isPossible = isScalarType(from) ? canCast(cellTypeOf(from), cellTypeOf(to)) : typeof from === 'string';
  const hint = to === 'date' || to === 'timestamp' ? ' See parse_date(), from_unix_time() and from_serial().' : '';
  return isPossible ? to : fail(`A value of type ${typeName(from)} cannot be converted to ${typeName(to)}.${hint}`);
}

const isScale = (digits: unknown): digits is number =>
  Number.isInteger(digits) && Number(digits) >= 0 && Number(digits) <= maxDecimalDigits;

export const conversions: Entry[] = [
  {
    signature: 'to_text(value: any): text',
    aliases: 'text string to_string str',
    summary: 'As text: dates in ISO form, lists and records as JSON.',
    example: ['to_text(1.50)', '1.50'],
    ...cast,
  },
  {
    signature: 'to_integer(value: any): integer',
    aliases: 'integer to_int',
    summary: 'As an integer; halves round away from zero.',
    example: ["to_integer('2.5')", '3'],
    ...castTo('integer'),
  },
  {
    signature: 'to_decimal(value: any, digits?: integer): numeric',
    aliases: 'decimal',
    summary: 'As an exact decimal with this many digits after the point, 2 by default. Write the digits as a number.',
    example: ["to_decimal('1.005', 2)", '1.01'],
    returns: ([from, given], constant) => {
      if (given === undefined) return familyOf(from) === 'decimal' ? from! : castType(from!, decimalType(2));
      const digits = constant(1);
      return isScale(digits)
        ? castType(from!, decimalType(digits))
        : fail(`Write the digits as a whole number from 0 to ${maxDecimalDigits}.`);
    },
    ...cast,
  },
  {
    signature: 'to_number(value: any): number',
    aliases: 'number to_double to_float',
    summary: 'As a floating-point number.',
    example: ["to_number(' 1e3 ')", '1000'],
    ...castTo('number'),
  },
  {
    signature: 'to_boolean(value: any): boolean',
    aliases: 'boolean',
    summary: 'True for true, t, yes, y and numbers but 0; false for false, f, no, n and 0.',
    example: ["to_boolean('Yes')", 'true'],
    ...castTo('boolean'),
  },
  {
    signature: 'to_date(value: any): date',
    aliases: 'date date_value',
    summary: 'As a date, from a timestamp or from text that starts with the year.',
    example: ["to_date('2027-01-03 23:00')", '2027-01-03'],
    ...castTo('date'),
    vet: { value: (text) => castValue(text, 'date') },
  },
  {
    signature: 'to_timestamp(value: any): timestamp',
    aliases: 'timestamp datetime',
    summary: 'As a timestamp, from a date or ISO text. Text with no offset is UTC.',
    example: ["to_timestamp('2027-01-03 10:00+01:00')", '2027-01-03T09:00:00.000Z'],
    ...castTo('timestamp'),
    vet: { value: (text) => castValue(text, 'timestamp') },
  },
  {
    signature: 'is_number(value: any): boolean',
    aliases: 'is_numeric',
    summary: 'Whether the value is a number, or text that reads as one.',
    example: ["is_number('12.5')", 'true'],
    seesNulls: true,
    run: (value: Value) => numeralValue(valueToText(value).trim()) !== undefined,
  },
];
