import { RotateCcw } from 'lucide-react';
import YAML from 'yaml';
import { useGet, usePagedList } from '../../api/queries.ts';
import { IconButton } from '../../ui/button.tsx';
import { Code } from '../../ui/code.tsx';
import { Dialog, showDialog } from '../../ui/dialog.tsx';
import { Loaded } from '../../ui/feedback.tsx';
import { RowButton } from '../../ui/table.tsx';
import { formatPins } from '../../ui/text/labels.ts';
import { Time } from '../../ui/time.tsx';
import { VersionsTable } from '../../ui/versions-table.tsx';
import { RestoreDialog } from './deploy-dialogs.tsx';

const Definition = ({ job, version }: { job: string; version: number }) => (
  <Dialog title={`Version ${version} of ${job}`} size="medium">
    <Loaded query={useGet('GET /jobs/{name}/versions/{version}', { name: job, version })}>
      {({ definition }) => <Code label="the definition" text={YAML.stringify(definition)} />}
    </Loaded>
  </Dialog>
);

export default function VersionsTab({ job }: { job: string }) {
  const versions = usePagedList('GET /jobs/{name}/versions', { name: job });
  return (
    <VersionsTable
      versions={versions}
      link={(version, label) => (
        <RowButton onClick={() => showDialog(<Definition job={job} version={version} />)}>{label}</RowButton>
      )}
      badge={({ live }) => live && 'Live'}
      columns={[
        { head: 'Pins', className: 'grow muted', cell: ({ pins }) => formatPins(pins) },
        { head: 'Deployed', className: 'number', cell: ({ deployedAt }) => <Time at={deployedAt} /> },
      ]}
      actions={({ version, live }) =>
        !live && (
          <IconButton
            icon={RotateCcw}
            minRole="editor"
            label={`Restore version ${version}`}
            onClick={() => showDialog(<RestoreDialog job={job} version={version} />)}
          />
        )
      }
    />
  );
}
