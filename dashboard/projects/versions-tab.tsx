import { Link } from '@tanstack/react-router';
import { GitCompareArrows } from 'lucide-react';
import { useAction, usePages } from '../api/queries.ts';
import { ask } from '../api/request.ts';
import { Button } from '../ui/button.tsx';
import { Loaded } from '../ui/feedback.tsx';
import { RunLink } from '../ui/links.tsx';
import { Card } from '../ui/page.tsx';
import { Badge } from '../ui/state.tsx';
import { Table } from '../ui/table.tsx';
import { Time } from '../ui/time.tsx';
import { compare } from './compare.tsx';
import type { Definition } from './definition.ts';

interface Listed {
  version: number;
  createdAt: string;
  /** These three are there for a version that a run recorded. */
  stepsOf?: number;
  runId?: string;
  inputs?: { dataset: string; version: number }[];
}

const Origin = ({ stepsOf, runId, inputs }: Listed) =>
  inputs ? (
    <>
      <RunLink id={runId!} className="link">
        A run
      </RunLink>{' '}
      of v{stepsOf} on {inputs.map(({ dataset, version }) => `${dataset} v${version}`).join(', ')}
    </>
  ) : (
    'Saved'
  );

export function VersionsTab({
  name,
  savedVersion,
  current,
}: {
  name: string;
  savedVersion: number;
  current: [name: string, Definition];
}) {
  const versions = usePages<Listed>(['projects', name, 'versions']);
  const show = useAction(async (version: number) => {
    const then = await ask<Definition>('GET', ['projects', name, 'versions', version]);
    compare({
      title: `Changes since version ${version}`,
      from: [`version ${version}`, then],
      to: current,
    });
  });
  return (
    <Card>
      <Loaded query={versions}>
        {(rows) => (
          <Table
            label="Versions"
            rows={rows}
            keyOf={({ version }) => version}
            more={versions}
            columns={[
              {
                head: 'Version',
                cell: ({ version }) => (
                  <span className="line">
                    <Link to="." search={{ version: String(version) }} className="row-link">
                      v{version}
                    </Link>
                    {version === savedVersion && <Badge tone="good">Saved last</Badge>}
                  </span>
                ),
              },
              { head: 'Made by', className: 'grow muted', cell: Origin },
              { head: 'When', className: 'number', cell: ({ createdAt }) => <Time at={createdAt} /> },
            ]}
            actions={({ version }) => (
              <Button
                tone="quiet"
                icon={GitCompareArrows}
                label={`Compare version ${version}`}
                onClick={() => show.mutate(version)}
              />
            )}
          />
        )}
      </Loaded>
    </Card>
  );
}
