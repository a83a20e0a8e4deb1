import YAML from 'yaml';
import type { RunView } from '../../../core/api/responses/runs.ts';
import type { Snapshot } from '../../api/response-types.ts';
import { Code } from '../../ui/code.tsx';
import { EffectivePreferences } from '../../ui/effective-preferences.tsx';
import { Facts } from '../../ui/page.tsx';
import { formatPins } from '../../ui/text/labels.ts';

interface SnapshotTabProps {
  run: RunView;
  snapshot: Snapshot;
}

function describeSnapshot({ startedAt, finishedAt }: RunView) {
  if (startedAt) return 'The settings as they were when this run started. Later edits do not change them.';
  return finishedAt
    ? 'This run never started. These are the settings that it would have used.'
    : 'This run has not started. Edits that are deployed before it starts may still apply to it.';
}

export default function SnapshotTab({ run, snapshot: { version, definition, pins, timeZone } }: SnapshotTabProps) {
  return (
    <>
      <p className="muted">{describeSnapshot(run)}</p>
      <Facts
        inline
        facts={[
          ['Job version', version > 0 ? version : 'A draft'],
          ['Time zone', timeZone],
          ['Project and input versions', formatPins(pins)],
        ]}
      />
      <div className="halves">
        <Code label="the definition" text={YAML.stringify(definition)} />
        <div className="stack">
          <EffectivePreferences route="GET /runs/{id}/preferences" id={run.id} />
        </div>
      </div>
    </>
  );
}
