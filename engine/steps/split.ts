import type { Batch, TextColumn } from '../../core/columns/column.ts';
import { withinRows } from '../../core/columns/compact.ts';
import { Dictionary } from '../../core/columns/dictionary.ts';
import { take, takeBatch } from '../../core/columns/select.ts';
import { sliceCharacters } from '../../core/expression/functions/characters.ts';
import { patternOf } from '../../core/expression/functions/patterns.ts';
import type { StepOfType } from '../../core/recipe/step-rules.ts';
import { columnsAt, mapRows, positionOf } from '../plan/rows.ts';
import { inRuns, rowsPerBatch } from '../plan/scan.ts';
import type { StepRunner } from '../plan/step-runner.ts';
import { rowsIn } from '../spill/held.ts';

/** Adds at least one and at most `most` parts of a text to `parts`. The last holds all the rest. */
type Cutter = (text: string, most: number, parts: string[]) => void;

function cutterOf({ separator, pattern, lengths }: StepOfType<'split'>): Cutter {
  if (separator) {
    return (text, most, parts) => {
      let start = 0;
      for (let count = 1; count < most; count++) {
        const end = text.indexOf(separator, start);
        if (end < 0) break;
        parts.push(text.slice(start, end));
        start = end + separator.length;
      }
      parts.push(text.slice(start));
    };
  }
  if (pattern) {
    const compiled = patternOf(pattern);
    return (text, most, parts) => {
      const matcher = compiled.matcher(text);
      let start = 0;
      for (let count = 1; count < most && matcher.find(); ) {
        // A pattern that matches nothing at all cuts only between characters.
        if (matcher.end() === start || matcher.start() === text.length) continue;
        parts.push(text.slice(start, matcher.start()));
        start = matcher.end();
        count++;
      }
      parts.push(text.slice(start));
    };
  }
  return (text, _, parts) => {
    let rest = text;
    for (const length of lengths!) {
      const part = sliceCharacters(rest, 0, length);
      if (part === rest) break;
      parts.push(part);
      rest = rest.slice(part.length);
    }
    parts.push(rest);
  };
}

/** Cuts each distinct text once. Row `r` has `parts[starts[codes[r]]..starts[codes[r] + 1])`; an empty one is null. */
function cutEntries(column: TextColumn, cut: Cutter, most: number) {
  const { codes, dictionary } = withinRows(column);
  const { strings } = dictionary;
  const texts: string[] = [];
  const starts = new Int32Array(strings.length + 1);
  for (let entry = 0; entry < strings.length; entry++) {
    cut(strings[entry]!, most, texts);
    starts[entry + 1] = texts.length;
  }
  return { codes, starts, texts };
}

function intoColumns(column: TextColumn, cut: Cutter, count: number): TextColumn[] {
  const { codes, starts, texts } = cutEntries(column, cut, count);
  return Array.from({ length: count }, (_, part) => {
    const strings: string[] = [];
    const byEntry = new Int32Array(starts.length - 1);
    for (let entry = 0; entry < byEntry.length; entry++) {
      const at = starts[entry]! + part;
      byEntry[entry] = at < starts[entry + 1]! && texts[at] !== '' ? strings.push(texts[at]!) - 1 : -1;
    }
    return take({ type: 'text', codes: byEntry, dictionary: new Dictionary(strings) }, codes) as TextColumn;
  });
}

function* intoRows(batch: Batch, position: number, cut: Cutter, capacity: number): Iterable<Batch> {
  const { codes, starts, texts } = cutEntries(batch.columns[position] as TextColumn, cut, Number.POSITIVE_INFINITY);
  const dictionary = new Dictionary(texts);
  const others = { rowCount: batch.rowCount, columns: batch.columns.toSpliced(position, 1) };
  for (let row = 0, part = 0; row < codes.length; ) {
    const rows = new Int32Array(capacity);
    const parts = new Int32Array(capacity);
    let count = 0;
    for (; count < capacity && row < codes.length; count++) {
      const code = codes[row]!;
      const at = code < 0 ? -1 : starts[code]! + part++;
      rows[count] = row;
      parts[count] = at < 0 || texts[at] === '' ? -1 : at;
      if (at >= 0 && at + 1 < starts[code + 1]!) continue;
      row++;
      part = 0;
    }
    const made: TextColumn = { type: 'text', codes: parts.subarray(0, count), dictionary };
    yield { rowCount: count, columns: takeBatch(others, rows.subarray(0, count)).columns.toSpliced(position, 0, made) };
  }
}

export const split: StepRunner<'split'> = (step, input, { workspace }) => {
  const { column, into, keepOriginal } = step;
  const { schema } = input;
  const position = positionOf(schema, column);
  const cut = cutterOf(step);
  // Parts are strings for a moment, which take many times the room of their bytes.
  const rowsToCut = (batch: Batch) => rowsIn(columnsAt(batch, [position]), workspace.memoryBytes / 8);
  if (into === 'rows') {
    return mapRows(input, schema, function* (batch) {
      for (const run of inRuns(batch, rowsToCut(batch)))
        yield* intoRows(run, position, cut, rowsPerBatch(schema, workspace));
    });
  }
  const dropped = keepOriginal ? 0 : 1;
  const fields = into.map((name) => ({ name, type: 'text' as const }));
  return mapRows(input, schema.toSpliced(position, dropped, ...fields), function* (batch) {
    for (const { rowCount, columns } of inRuns(batch, Math.min(rowsToCut(batch), rowsPerBatch(fields, workspace)))) {
      const parts = intoColumns(columns[position] as TextColumn, cut, into.length);
      yield { rowCount, columns: columns.toSpliced(position, dropped, ...parts) };
    }
  });
};
