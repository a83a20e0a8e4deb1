import type { NumericColumn } from '../../core/columns/column.ts';
import { takeBatch, trueRows } from '../../core/columns/select.ts';
import { columnsAt, mapRows, positionOf } from '../plan/rows.ts';
import type { StepRunner } from '../plan/step-runner.ts';

export const filter: StepRunner<'filter'> = (step, input, { compile, wanted }) => {
  const keep = compile(step.keep, input.schema, { isCondition: true });
  const positions = wanted!.map(({ name }) => positionOf(input.schema, name));
  return mapRows(input, wanted!, (batch) => {
    const rows = trueRows(keep(batch) as NumericColumn);
    const carried = columnsAt(batch, positions);
    return rows.length === batch.rowCount ? carried : takeBatch(carried, rows);
  });
};
