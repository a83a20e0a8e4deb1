import { canCast, commonCellType } from '../columns/cast.ts';
import { cellToJson } from '../columns/cell.ts';
import { fitsType, maxDecimalDigits, numeralPattern, parseUnits } from '../columns/exact.ts';
import { Fault } from '../fault.ts';
import type { Json } from '../json.ts';
import { failConversion, failureMessage, quoted } from './failure.ts';
import { maxDepth } from './limits.ts';
import {
  baseType,
  type Cell,
  castCell,
  cellToColumn,
  cellTypeOf,
  clockTime,
  decimalType,
  instant,
  isScalarType,
  narrow,
  type ScalarType,
  scalarTypeOf,
  timeTypeOfText,
} from './scalar.ts';

/** A value with its type, in a form that survives JSON. A bare number is an integer if it is whole. */
export type Value = null | boolean | string | number | TaggedValue | Value[] | RecordValue;
/** `cell` is the number that a column would store (days, units and so on), or a string of digits past 2^53. */
export type TaggedValue = { type: ScalarType; cell: number | string };
export type RecordValue = { type: 'record'; members: { [name: string]: Value } };

/** The type `null` has only the value null. */
export type ValueType = ScalarType | 'any' | 'null' | ListType | RecordType;
export type ListType = { item: ValueType };
/** Reading a member that the type lacks is an error on save, unless the type is open. */
export type RecordType = {
  members: { [name: string]: ValueType };
  open?: true;
  /** What each member means, for the editor. */
  descriptions?: { [name: string]: string | undefined };
  /** Returns the error message for a member that the type lacks, where the type knows better than the checker. */
  whyMissing?(name: string): string;
};

export const listType = (item: ValueType): ListType => ({ item });
export const recordType = (members: Record<string, ValueType>): RecordType => ({ members });
export const anyList = listType('any');
export const anyRecord: RecordType = { members: {}, open: true };

export const isListType = (type: ValueType): type is ListType => typeof type === 'object' && 'item' in type;
export const isRecordType = (type: ValueType): type is RecordType => typeof type === 'object' && 'members' in type;

/** The type of a list's items, or undefined if the type cannot be a list. */
export function itemType(type: ValueType): ValueType | undefined {
  if (isListType(type)) return type.item === 'null' ? 'any' : type.item;
  return type === 'any' || type === 'null' ? 'any' : undefined;
}

/** The type that holds both, or `any`. */
export function commonType(a: ValueType, b: ValueType): ValueType {
  if (a === b || b === 'null') return a;
  if (a === 'null') return b;
  if (isScalarType(a) && isScalarType(b)) {
    const common = commonCellType(cellTypeOf(a), cellTypeOf(b));
    return common ? scalarTypeOf(common) : 'any';
  }
  if (isListType(a) && isListType(b)) return listType(commonType(a.item, b.item));
  if (!isRecordType(a) || !isRecordType(b)) return 'any';
  return JSON.stringify(a) === JSON.stringify(b) ? a : anyRecord;
}

export const typeName = (type: ValueType): string =>
  typeof type === 'string' ? (baseType(type) ?? type) : isListType(type) ? 'list' : 'record';

export const listItems = (value: Value): Value[] | undefined => (Array.isArray(value) ? value : undefined);
export const recordValue = (members: Record<string, Value>): Value => ({ type: 'record', members });
export const dateValue = (day: string): Value => convertValue(day, 'date');
export const timestampValue = (ms: number): Value => ({ type: instant, cell: ms });

export const isRecord = (value: Value): value is RecordValue =>
  typeof value === 'object' && value !== null && !Array.isArray(value) && value.type === 'record';

export const getMember = ({ members }: RecordValue, name: string): Value =>
  Object.hasOwn(members, name) ? (members[name] ?? null) : null;

const mapMembers = <From, To>(members: Record<string, From>, change: (member: From, name: string) => To) =>
  Object.fromEntries(Object.entries(members).map(([name, member]) => [name, change(member, name)]));

/** The type of a value, without inspecting the contents of lists and records. */
export function shallowType(value: Value): ValueType {
  if (typeof value === 'string') return 'text';
  if (typeof value === 'number') return Number.isSafeInteger(value) ? 'integer' : 'number';
  if (typeof value === 'boolean') return 'boolean';
  if (value === null) return 'null';
  if (Array.isArray(value)) return anyList;
  return value.type === 'record' ? anyRecord : value.type;
}

export function typeOfValue(value: Value): ValueType {
  if (Array.isArray(value)) return listType(value.map(typeOfValue).reduce(commonType, 'null'));
  return isRecord(value) ? { members: mapMembers(value.members, typeOfValue), open: true } : shallowType(value);
}

/** The cell inside a scalar value. */
function scalarCell(value: Value): Cell {
  if (typeof value !== 'object') return typeof value === 'boolean' ? Number(value) : value;
  if (value === null) return null;
  const { cell } = value as TaggedValue;
  return typeof cell === 'string' ? BigInt(cell) : cell;
}

export function cellToValue(cell: Cell, type: ScalarType): Value {
  if (cell === null || typeof cell === 'string') return cell;
  if (typeof cell === 'bigint') return { type, cell: String(cell) };
  if (type === 'boolean') return cell !== 0;
  return type === 'integer' || (type === 'number' && !Number.isSafeInteger(cell)) ? cell + 0 : { type, cell: cell + 0 };
}

/** Reads digits as an integer or decimal where one holds them, else as a number. */
export function parseNumeral(text: string): Value | undefined {
  const parts = numeralPattern.exec(text);
  if (!parts || !Number.isFinite(Number(text))) return undefined;
  const scale = parts[3]?.length ?? 0;
  const units = parts[4] === undefined && scale <= maxDecimalDigits ? parseUnits(text, scale) : undefined;
  if (units === undefined || !fitsType(units, 'decimal')) return cellToValue(Number(text), 'number');
  return cellToValue(narrow(units), scale === 0 && fitsType(units, 'integer') ? 'integer' : decimalType(scale));
}

/** A fraction of up to 15 digits is a decimal, as it is in an expression. Text stays text. */
export function valueFromJson(json: Json | undefined, depth = 0): Value {
  if (depth > maxDepth) throw new Fault('too-deep', `A value is nested more than ${maxDepth} levels deep.`);
  if (json === undefined || json === null) return null;
  if (typeof json === 'number') {
    if (Number.isInteger(json)) return json;
    return String(json).length <= 16 ? (parseNumeral(String(json)) ?? null) : json;
  }
  if (typeof json !== 'object') return json;
  const inner = (member: Json | undefined) => valueFromJson(member, depth + 1);
  return Array.isArray(json) ? json.map(inner) : recordValue(mapMembers(json, inner));
}

export function valueToJson(value: Value): Json {
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map(valueToJson);
  return isRecord(value)
    ? mapMembers(value.members, valueToJson)
    : cellToJson(cellToColumn(scalarCell(value), value.type), 0);
}

/** Formats a value. Null becomes empty text, and lists and records become JSON. */
export function valueToText(value: Value): string {
  if (typeof value !== 'object' || value === null) return String(value ?? '');
  if (Array.isArray(value) || isRecord(value)) return JSON.stringify(valueToJson(value));
  return castCell(scalarCell(value), value.type, 'text') as string;
}

/** A value as the cell of a column, rounded to fit; a list or record fits only text. */
export function castValue(value: Value, to: ScalarType, timeZone?: string): Cell {
  if (value === null) return null;
  if (to === 'text') return valueToText(value);
  const from = shallowType(value);
  if (!isScalarType(from) || !canCast(cellTypeOf(from), cellTypeOf(to))) return failCast(value, to);
  return castCell(scalarCell(value), from, to, timeZone);
}

function failCast(value: Value, type: ValueType): never {
  const text = valueToText(value);
  return failConversion(text, `${quoted(text)} is not a valid ${typeName(type)}.`);
}

/** The kind of timestamp that a value is or, for text, represents. */
function timeTypeOf(value: Value): ScalarType {
  if (typeof value === 'string') return timeTypeOfText(value);
  const type = shallowType(value);
  return baseType(type) === 'timestamp' ? (type as ScalarType) : clockTime;
}

function convert(value: Value, type: ValueType): Value {
  if (value === null || type === 'any' || type === 'null') return value;
  if (isListType(type))
    return Array.isArray(value) ? value.map((item) => convert(item, type.item)) : failCast(value, type);
  if (isRecordType(type)) return isRecord(value) ? value : failCast(value, type);
  const family = baseType(type);
  if (family !== 'integer' && family !== 'decimal') {
    const to = type === 'timestamp' ? timeTypeOf(value) : type;
    return cellToValue(castValue(value, to), to);
  }
  const numeral = parseNumeral(valueToText(value).trim()) ?? failCast(value, type);
  if (family === 'decimal') return numeral;
  return /\.\d*[1-9]\d*$|e-/.test(valueToText(numeral))
    ? failCast(value, type)
    : cellToValue(castValue(numeral, type), type);
}

/** Converts without rounding: a decimal keeps all its digits, and converting 2.5 to an integer throws. */
export function convertValue(value: Value, type: ValueType): Value {
  try {
    return convert(value, type);
  } catch (thrown) {
    throw new Fault('wrong-type', failureMessage(thrown));
  }
}
