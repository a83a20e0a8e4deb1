import { Plus, WandSparkles } from 'lucide-react';
import { useFullList, useNames } from '../../api/queries.ts';
import { Button } from '../../ui/button.tsx';
import { showDialog } from '../../ui/dialog.tsx';
import { LostDraftList } from '../../ui/editor/lost-drafts.tsx';
import { Empty, Notice } from '../../ui/feedback.tsx';
import { TextFilter, useUrlParams } from '../../ui/filters.tsx';
import { DatasetLink, ProjectLink } from '../../ui/links.tsx';
import { Page } from '../../ui/page.tsx';
import { QueryTable } from '../../ui/query-table.tsx';
import { Badge } from '../../ui/state.tsx';
import { includesText } from '../../ui/text/labels.ts';
import { NewProjectDialog } from './new-project-dialog.tsx';

const newProject = (
  <Button tone="primary" icon={Plus} minRole="editor" onClick={() => showDialog(<NewProjectDialog />)}>
    New project
  </Button>
);

export default function ProjectsPage() {
  const [{ q }] = useUrlParams();
  const drafts = new Set(useNames('project-drafts'));
  const projects = useFullList('GET /projects');
  const unsaved = [...drafts].filter((draft) => projects.data?.every(({ name }) => name !== draft));
  return (
    <Page title="Projects" actions={newProject}>
      <LostDraftList kind="project" />
      {unsaved.map((name) => (
        <Notice key={name}>
          <p>
            <ProjectLink name={name} /> is a draft that has not been saved.
          </p>
        </Notice>
      ))}
      <QueryTable
        query={projects}
        empty={
          <Empty icon={WandSparkles} title="No projects yet">
            A project filters, joins and groups datasets from the library. Its lenses publish the result as AnswerSets.
          </Empty>
        }
        header={<TextFilter label="Filter projects" />}
        filter={({ name, description }) => includesText(`${name} ${description ?? ''}`, q)}
        label="Projects"
        getKey={({ name }) => name}
        columns={[
          {
            head: 'Project',
            className: 'grow',
            cell: ({ name, description }) => (
              <>
                <ProjectLink name={name} className="row-link" /> {drafts.has(name) && <Badge tone="warn">Draft</Badge>}
                <div className="subtitle">{description}</div>
              </>
            ),
          },
          { head: 'Base', cell: ({ base }) => <DatasetLink name={base} className="link" /> },
          { head: 'Steps', className: 'number muted', cell: ({ stepCount }) => stepCount },
          { head: 'Version', className: 'number muted hide-sm', cell: ({ version }) => `v${version}` },
        ]}
      />
    </Page>
  );
}
