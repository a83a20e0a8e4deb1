import { Link, useParams } from '@tanstack/react-router';
import type { DatasetView } from '../../../core/model/dataset.ts';
import { useGet } from '../../api/queries.ts';
import { DropAnywhere } from '../../features/library/add-data.tsx';
import { DataTab } from '../../features/library/data-tab.tsx';
import { LineageTab } from '../../features/library/lineage-tab.tsx';
import { LoadMessages } from '../../features/library/load-messages.tsx';
import { isAnswerSet } from '../../features/library/origin.ts';
import { ProfileTab } from '../../features/library/profile-tab.tsx';
import { RejectsTab } from '../../features/library/rejects-tab.tsx';
import { confirmRestore, VersionsTab } from '../../features/library/versions-tab.tsx';
import { Button } from '../../ui/button.tsx';
import { Loaded, Notice } from '../../ui/feedback.tsx';
import { useUrlParams } from '../../ui/filters.tsx';
import { DatasetLink } from '../../ui/links.tsx';
import { Page, useTabs } from '../../ui/page.tsx';
import { Badge } from '../../ui/state.tsx';
import { formatCount } from '../../ui/text/numbers.ts';
import { DatasetActions } from './dataset-actions.tsx';

function OlderVersion({ dataset }: { dataset: DatasetView }) {
  const actions = (
    <>
      <Button minRole="editor" onClick={() => confirmRestore(dataset)}>
        Restore it
      </Button>
      <DatasetLink name={dataset.name} className="button">
        Go to the latest
      </DatasetLink>
    </>
  );
  return <Notice title={`This is version ${dataset.version} of ${dataset.latest}`} action={actions} />;
}

export default function DatasetPage() {
  const { name } = useParams({ from: '/library/$name' });
  const [{ version }] = useUrlParams();
  const query = useGet('GET /datasets/{name}', { name, query: { version: version ? Number(version) : undefined } });
  const found = query.data;
  const rejected = found?.rejectCount ?? 0;
  const [tab, tabs] = useTabs({
    data: 'Data',
    columns: 'Columns',
    versions: 'Versions',
    lineage: 'Lineage',
    rejects: rejected > 0 && `Rejects (${formatCount(rejected)})`,
  });
  const badges = found && (
    <>
      <Badge>v{found.version}</Badge>
      {isAnswerSet(found) && <Badge tone="busy">AnswerSet</Badge>}
    </>
  );
  return (
    <Page
      title={name}
      parent={<Link to="/library">Library</Link>}
      badges={badges}
      actions={found && <DatasetActions dataset={found} />}
      tabs={tabs}
      fill={tab === 'data'}
    >
      <Loaded query={query}>
        {(dataset) => (
          <>
            <DropAnywhere dataset={dataset} />
            {dataset.version !== dataset.latest && <OlderVersion dataset={dataset} />}
            {tab === 'data' && <LoadMessages key={dataset.version} version={dataset} />}
            {tab === 'data' && <DataTab key={dataset.contentHash} dataset={dataset} />}
            {tab === 'columns' && <ProfileTab dataset={dataset} />}
            {tab === 'versions' && <VersionsTab dataset={dataset} />}
            {tab === 'lineage' && <LineageTab dataset={dataset} />}
            {tab === 'rejects' && <RejectsTab dataset={dataset} total={rejected} />}
          </>
        )}
      </Loaded>
    </Page>
  );
}
