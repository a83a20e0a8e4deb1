import { Link } from '@tanstack/react-router';
import { GitCompareArrows } from 'lucide-react';
import type { ApiResponse } from '../../../core/api/responses.ts';
import { api } from '../../api/client.ts';
import { usePagedList } from '../../api/queries.ts';
import { IconButton } from '../../ui/button.tsx';
import { RunLink } from '../../ui/links.tsx';
import { Time } from '../../ui/time.tsx';
import { useAction } from '../../ui/use-action.ts';
import { VersionsTable } from '../../ui/versions-table.tsx';
import type { Definition } from './model/definition.ts';
import { showDiff } from './show-diff.tsx';

/** Says what made a version: a save, or a run that applied the steps of version `stepsOf` to `inputs`. */
const Origin = ({ savedBy, stepsOf, runId, inputs }: ApiResponse<'ProjectVersion'>) =>
  inputs ? (
    <>
      <RunLink id={runId!} className="link">
        A run
      </RunLink>{' '}
      of v{stepsOf} on {inputs.map(({ dataset, version }) => `${dataset} v${version}`).join(', ')}
    </>
  ) : savedBy ? (
    `Saved by ${savedBy}`
  ) : (
    'Saved'
  );

interface VersionsTabProps {
  name: string;
  savedVersion: number;
  current: [name: string, Definition];
}

export function VersionsTab({ name, savedVersion, current }: VersionsTabProps) {
  const versions = usePagedList('GET /projects/{name}/versions', { name });
  const show = useAction(async (version: number) => {
    const definition = await api.call('GET /projects/{name}/versions/{version}', { name, version });
    showDiff({ title: `Changes since version ${version}`, from: [`version ${version}`, definition], to: current });
  });
  return (
    <VersionsTable
      versions={versions}
      link={(version, label) => (
        <Link to="." search={{ version: String(version) }} className="row-link">
          {label}
        </Link>
      )}
      badge={({ version }) => version === savedVersion && 'Saved last'}
      columns={[
        { head: 'Made by', className: 'grow muted', cell: Origin },
        { head: 'When', className: 'number', cell: ({ createdAt }) => <Time at={createdAt} /> },
      ]}
      actions={({ version }) => (
        <IconButton icon={GitCompareArrows} label={`Compare version ${version}`} onClick={() => show.mutate(version)} />
      )}
    />
  );
}
