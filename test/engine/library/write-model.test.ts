import fc from 'fast-check';
import { expect, it } from 'vitest';
import { dayNumber } from '../../../core/calendar/day.ts';
import { processModes, writeStrategies } from '../../../core/model/load-rules.ts';
import { memoryDataset } from '../../support/library.ts';
import { days, everyDay, WriteModel } from '../../support/write-model.ts';

const row = fc.tuple(
  fc.constantFrom(...everyDay),
  fc.option(fc.integer({ min: 1, max: 6 })),
  fc.constantFrom('a', 'b', null),
  fc.integer({ min: 0, max: 999 }),
);
const step = fc.record({
  changes: fc.array(fc.tuple(fc.integer({ min: 0, max: 4 }), fc.option(fc.array(row, { maxLength: 8 }))), {
    maxLength: 4,
  }),
  mode: fc.constantFrom(...processModes),
  write: fc.constantFrom(...writeStrategies),
  range: fc.option(fc.tuple(fc.constantFrom(...days), fc.constantFrom(...days)), { freq: 2 }),
  pausing: fc.boolean(),
});

it.each([
  ['a date column', false, 24 << 20],
  ['a date column and hardly any memory', false, 200],
  ['dates in paths', true, 24 << 20],
  ['dates in paths and hardly any memory', true, 200],
])(
  'any sequence of modes, strategies and file changes equals a naive model, with %s',
  async (_, byPath, memoryBudget) => {
    const sequence = fc.asyncProperty(fc.array(step, { minLength: 3, maxLength: 10 }), async (steps) => {
      const dataset = memoryDataset('day:date shop:integer sku amount:integer', { memoryBudget });
      const model = new WriteModel();
      const inbox = new Map();
      for (const { changes, range, mode, write, pausing } of steps) {
        for (const [number, rows] of changes) {
          const pathDay = days[number % days.length];
          const dated = byPath ? rows?.map(([, ...rest]) => [pathDay, ...rest]) : rows;
          if (dated)
            inbox.set(number, {
              id: `${number}.csv`,
              rows: dated,
              pathDay,
              day: byPath ? dayNumber(pathDay) : undefined,
            });
          else inbox.delete(number);
        }
        const [from, to] = range?.toSorted() ?? (mode === 'replace-date-range' ? [days[1], days[2]] : []);
        const rules = { mode, write, identifiers: ['shop', 'sku'], dateRange: from && { from, to }, allowEmpty: true };
        const before = model.rows.length;
        model.load([...inbox.values()], rules, byPath);
        const dateColumn = byPath ? undefined : 'day';
        const { counts, content, messages } = await dataset.load([...inbox.values()], {
          ...rules,
          dateColumn,
          pausing,
          batchRows: 3,
        });

        expect(await dataset.rows()).toEqual(model.rows.map(({ cells }) => cells));
        expect(counts.read).toBe(
          counts.loaded + counts.outOfRange + counts.rejected + counts.duplicates + counts.matched,
        );
        const cameBack = Number(/(\d+) rows? came back/.exec(messages.join())?.[1] ?? 0);
        expect(content.rowCount).toBe(before - counts.removed - counts.replaced + counts.loaded + cameBack);
      }
    });
    await fc.assert(sequence, { seed: 7, numRuns: Number(process.env.PROPERTY_RUNS ?? 60) });
  },
);
