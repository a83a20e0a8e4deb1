import { useNavigate } from '@tanstack/react-router';
import { Plus, WandSparkles } from 'lucide-react';
import { useAll } from '../api/queries.ts';
import { create } from '../api/request.ts';
import type { ProjectSummary } from '../api/views.ts';
import { Fields, TextField } from '../forms/fields.tsx';
import { FormDialog } from '../forms/form-dialog.tsx';
import { NameField } from '../forms/name-field.tsx';
import { includesText } from '../text/labels.ts';
import { Button } from '../ui/button.tsx';
import { showDialog } from '../ui/dialog.tsx';
import { Empty, Loaded, NoMatch } from '../ui/feedback.tsx';
import { TextFilter, useParamsInUrl } from '../ui/filters.tsx';
import { DatasetLink, ProjectLink } from '../ui/links.tsx';
import { Card, Page } from '../ui/page.tsx';
import { Table } from '../ui/table.tsx';

function NewProjectDialog() {
  const navigate = useNavigate();
  async function save({ name, base }: { name: string; base?: string }) {
    await create(['projects', name], { base, steps: [{ type: 'lens', name }] });
    await navigate({ to: '/projects/$name', params: { name }, search: { tab: 'yaml' } });
  }
  return (
    <FormDialog
      title="New project"
      description="It starts with one lens, which publishes the base as it is."
      submitLabel="Create"
      onSubmit={save}
    >
      <Fields>
        <TextField at="name" label="Name" required full />
        <NameField at="base" label="Base dataset" among="datasets" full />
      </Fields>
    </FormDialog>
  );
}

const newProject = (
  <Button tone="primary" icon={Plus} needs="editor" onClick={() => showDialog(<NewProjectDialog />)}>
    New project
  </Button>
);

export default function ProjectsPage() {
  const [{ q }] = useParamsInUrl();
  return (
    <Page title="Projects" actions={newProject}>
      <Loaded query={useAll<ProjectSummary>(['projects'])}>
        {(all) => {
          const rows = all.filter(({ name, description }) => includesText(`${name} ${description ?? ''}`, q));
          return all.length === 0 ? (
            <Empty icon={WandSparkles} title="No projects yet">
              A project filters, joins and groups datasets from the library. Its lenses publish the result as
              AnswerSets.
            </Empty>
          ) : (
            <>
              <TextFilter label="Filter projects" />
              {rows.length === 0 ? (
                <NoMatch what="projects" />
              ) : (
                <Card>
                  <Table
                    label="Projects"
                    rows={rows}
                    keyOf={({ name }) => name}
                    columns={[
                      {
                        head: 'Project',
                        className: 'grow',
                        cell: ({ name, description }) => (
                          <>
                            <ProjectLink name={name} className="row-link" />
                            <div className="sub">{description}</div>
                          </>
                        ),
                      },
                      { head: 'Base', cell: ({ base }) => <DatasetLink name={base} className="link" /> },
                      { head: 'Steps', className: 'number muted', cell: ({ stepCount }) => stepCount },
                      { head: 'Version', className: 'number muted wide', cell: ({ version }) => `v${version}` },
                    ]}
                  />
                </Card>
              )}
            </>
          );
        }}
      </Loaded>
    </Page>
  );
}
