import { modeOf } from '../../core/model/load-rules.ts';
import { stateOf } from '../spill/workspace.ts';
import { type LensOutcome, type LensRun, replacingSource, writeSource } from './lens-run.ts';

/** The plain run. */
export async function publishWhole({ plan, load, openWriter, state, workspace }: LensRun): Promise<LensOutcome> {
  const writer = await openWriter(load);
  const source = { id: modeOf(load.rules) === 'drop-and-replace' ? replacingSource(0) : 'publish', fingerprint: '' };
  const done = await writeSource(plan, source, writer, stateOf(state, { plan: {} }), workspace);
  const { partsRead, partsReused } = done.source;
  return { ...(await writer.finish()), reports: done.reports, partsRead, partsReused };
}
