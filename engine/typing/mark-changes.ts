import { Fault } from '../../core/fault.ts';
import { withOption } from '../../core/remedy.ts';
import { marksOfTable } from './decimal-marks.ts';
import { asNumber, type Lessons, withComma } from './lessons.ts';

/** A cell such as 1.300 in a file that proved no decimal mark, so that it took the dataset's. */
export type AssumedMark = { column: string; separator?: string; file: string; cell: string };

/**
 * To be called after each file of a load, with what the call before returned. A mark that one file proves holds for the
 * whole load, so it would change the cells of earlier files that a load of their own would have read the dataset's way.
 * Nothing shows with which file the source changed its mark, so that stops the load.
 */
export function checkMarkChanges({ columns }: Lessons, file: string, assumed?: AssumedMark): AssumedMark | undefined {
  const { changed, earlier } = marksOfTable(columns);
  if (!changed) {
    const open = columns.find(
      ({ held, readings, dotted, commaed }) => held && readings === asNumber && (dotted ?? commaed),
    );
    if (!earlier || !open || (assumed && assumed.separator === open.separator)) return assumed;
    return { column: open.name, separator: open.separator, file, cell: (open.dotted ?? open.commaed)! };
  }
  if (!assumed || assumed.separator !== columns.find(({ name }) => name === assumed.column)?.separator) return assumed;
  const [decimalMark, word] = changed === withComma ? [',', 'comma'] : ['.', 'point'];
  throw new Fault(
    'decimal-mark-changed',
    `"${file}" has a decimal ${word}, unlike the earlier loads, and "${assumed.cell}" in the column "${assumed.column}" of ` +
      `"${assumed.file}" could be read either way. Set the decimalMark option, or load that file by itself first.`,
    { remedies: [{ ...withOption(`Read all these files with a decimal ${word}`, { decimalMark }), once: true }] },
  );
}
