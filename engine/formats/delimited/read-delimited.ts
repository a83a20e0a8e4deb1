import type { Reader } from '../reader.ts';
import { readTextTable } from '../text-table/read-text-table.ts';
import { findDelimitedSyntax } from './guess-dialect.ts';

export const readDelimited: Reader = (source, request) => readTextTable(source, request, findDelimitedSyntax);
