import { Link, useNavigate, useParams } from '@tanstack/react-router';
import { CalendarClock, Database, Trash2 } from 'lucide-react';
import type { Project } from '../../core/model/project.ts';
import { recipeInputs } from '../../core/recipe/outline.ts';
import { May } from '../access/rights.tsx';
import { useGet } from '../api/queries.ts';
import { put, remove } from '../api/request.ts';
import { confirmDelete } from '../forms/confirm-delete.tsx';
import { PageForm } from '../forms/page-form.tsx';
import { YamlField } from '../forms/yaml-field.tsx';
import { inWords } from '../text/labels.ts';
import { Loaded } from '../ui/feedback.tsx';
import { useParamsInUrl } from '../ui/filters.tsx';
import { DatasetLink } from '../ui/links.tsx';
import { MenuItem, MoreMenu } from '../ui/menu.tsx';
import { Card, Page, useTabs } from '../ui/page.tsx';
import { Badge } from '../ui/state.tsx';
import { toast } from '../ui/toasts.tsx';
import { StepPreview } from './step-preview.tsx';

function spell(value: unknown): string {
  if (Array.isArray(value)) return value.map(spell).join(', ');
  if (typeof value !== 'object' || value === null) return String(value);
  return Object.entries(value)
    .map(([name, each]) => (each === true ? name : name === 'column' ? spell(each) : `${name} = ${spell(each)}`))
    .join(', ');
}

function Recipe({ project }: { project: Project }) {
  const [{ lens, step: asked }, setParams] = useParamsInUrl();
  const lensNumber = project.steps.findIndex((step) => step.type === 'lens' && step.name === lens) + 1;
  const shown = Math.min(Number(asked) || lensNumber || Infinity, project.steps.length);
  return (
    <>
      {project.description && <p>{project.description}</p>}
      <div className="with-aside">
        <Card title="Steps">
          <ol className="items recipe">
            {project.steps.map((step, at) => {
              const { type, muted, note, ...settings } = step;
              return (
                // biome-ignore lint/suspicious/noArrayIndexKey: a step is known by its number
                <li key={at} className={at + 1 === shown ? 'current' : undefined}>
                  <span className="step-number">{at + 1}</span>
                  <button
                    type="button"
                    className="row-link"
                    aria-pressed={at + 1 === shown}
                    onClick={() => setParams({ step: String(at + 1) })}
                  >
                    {inWords(type)}
                  </button>
                  <div className="grow row">
                    {Object.entries(settings).map(([name, value]) => (
                      <span key={name}>
                        <span className="muted">{inWords(name).toLowerCase()}</span> <code>{spell(value)}</code>
                      </span>
                    ))}
                    {note && <span className="muted">{note}</span>}
                  </div>
                  {muted ? <Badge>Muted</Badge> : type === 'lens' && <Badge tone="busy">Publishing point</Badge>}
                </li>
              );
            })}
          </ol>
        </Card>
        <Card title="Inputs">
          <ul className="items">
            {recipeInputs(project).map((name) => (
              <li key={name}>
                <Database className="muted" />
                <DatasetLink name={name} className="row-link grow clip" />
                {name === project.base && <Badge>Base</Badge>}
              </li>
            ))}
          </ul>
        </Card>
      </div>
      <StepPreview project={project} step={shown} />
    </>
  );
}

export default function ProjectPage() {
  const { name } = useParams({ from: '/projects/$name' });
  const navigate = useNavigate();
  const query = useGet<Project>(['projects', name]);
  const [tab, tabs] = useTabs({ steps: 'Steps', yaml: 'YAML' });
  async function save(project: Project) {
    await put(['projects', name], project);
    toast(`Saved ${name}. A job keeps the version that it has until the job is saved again.`);
  }
  async function removeProject() {
    await remove(['projects', name]);
    await navigate({ to: '/projects' });
  }
  const actions = query.data && (
    <May needs="editor">
      <Link to="/new-job" search={{ project: name }} className="button primary">
        <CalendarClock /> Automate
      </Link>
      <MoreMenu label={`More for ${name}`}>
        <MenuItem
          icon={Trash2}
          danger
          onSelect={() =>
            confirmDelete(name, 'Its versions go too. The AnswerSets that it published stay.', removeProject)
          }
        >
          Delete…
        </MenuItem>
      </MoreMenu>
    </May>
  );
  return (
    <Page title={name} parent={<Link to="/projects">Projects</Link>} actions={actions} tabs={tabs}>
      <Loaded query={query}>
        {(project) =>
          tab === 'steps' ? (
            <Recipe project={project} />
          ) : (
            <PageForm saved={project} needs="editor" actions={{ Save: save }}>
              <YamlField
                at={[]}
                label="Definition"
                hint="Steps and expressions are checked against the datasets' columns when you save."
              />
            </PageForm>
          )
        }
      </Loaded>
    </Page>
  );
}
