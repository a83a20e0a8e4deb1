import { Fault } from '../../core/fault.ts';
import { maxColumns } from '../../core/model/parse-options.ts';
import { maxCellBytes, maxRowBytes } from './reader.ts';

// `place` starts a sentence, as in: Row 7 of "orders.xlsx".

export const cellTooLarge = (place: string) =>
  new Fault('cell-too-large', `${place} has a cell that is larger than the limit of ${maxCellBytes >> 20} MB.`);

export const rowTooLarge = (place: string) =>
  new Fault('row-too-long', `${place} is longer than the limit of ${maxRowBytes >> 20} MB.`);

export const tooManyColumns = (place: string) =>
  new Fault('too-many-columns', `${place} goes past the limit of ${maxColumns} columns.`);
