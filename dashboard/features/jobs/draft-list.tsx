import { PencilRuler } from 'lucide-react';
import { lazy } from 'react';
import { useTenant } from '../../api/queries.ts';
import { showDialog } from '../../ui/dialog.tsx';
import { unsavedKeys } from '../../ui/editor/unsaved-edits.ts';
import { CanvasLink } from '../../ui/links.tsx';
import { Card } from '../../ui/page.tsx';
import { Badge } from '../../ui/state.tsx';
import { includesText } from '../../ui/text/labels.ts';
import { ListTime } from '../../ui/time.tsx';
import { jobBackupKey, useDrafts } from './drafts.ts';

const NewWorkflowDialog = lazy(() => import('./new-workflow-dialog.tsx'));
export const showNewWorkflowDialog = () => showDialog(<NewWorkflowDialog />);

/** Lists jobs with changes that are not live: drafts on the server, and unsaved edits in this browser. */
export function DraftList({ search }: { search: string | undefined }) {
  const drafts = new Map(useDrafts().map((draft) => [draft.job, draft]));
  const tenant = useTenant().data?.id;
  const unsaved = tenant ? unsavedKeys(jobBackupKey(tenant, '')) : [];
  const names = [...new Set([...drafts.keys(), ...unsaved])].filter((name) => includesText(name, search)).sort();
  if (names.length === 0) return null;
  return (
    <Card title="Drafts">
      <ul className="items" aria-label="Drafts">
        {names.map((name) => {
          const draft = drafts.get(name);
          return (
            <li key={name}>
              <PencilRuler className="muted" />
              <span className="grow line">
                <CanvasLink name={name} className="row-link clip" />
                {draft && !draft.liveVersion && <Badge>Never deployed</Badge>}
                {unsaved.includes(name) && <Badge tone="warn">Unsaved in this browser</Badge>}
              </span>
              {draft && <span className="muted clip hide-sm">{draft.authors.join(', ')}</span>}
              {draft && <ListTime at={draft.savedAt} />}
            </li>
          );
        })}
      </ul>
    </Card>
  );
}
