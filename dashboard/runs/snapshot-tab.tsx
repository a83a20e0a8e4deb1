import YAML from 'yaml';
import type { Snapshot } from '../api/views.ts';
import { Code } from '../ui/code.tsx';
import { Card, Facts } from '../ui/page.tsx';

const pinned = (pins: Record<string, number>) =>
  Object.entries(pins)
    .map(([name, version]) => `${name} v${version}`)
    .join(', ');

export default function SnapshotTab({
  snapshot: { version, definition, pins, timeZone, environments },
}: {
  snapshot: Snapshot;
}) {
  return (
    <>
      <p className="muted">The settings as they were when this run started. Later edits do not change them.</p>
      <Facts
        inline
        facts={[
          ['Job version', version],
          ['Time zone', timeZone],
          ['Projects', pinned(pins.projects)],
          ['Pinned inputs', pinned(pins.datasets)],
        ]}
      />
      <Code label="the definition" text={YAML.stringify(definition)} />
      {Object.keys(environments).length > 0 && (
        <Card title="Environments" padded>
          <Code label="the environments" text={YAML.stringify(environments)} />
        </Card>
      )}
    </>
  );
}
