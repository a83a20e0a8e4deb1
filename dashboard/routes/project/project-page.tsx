import { useQuery } from '@tanstack/react-query';
import { Link, useParams } from '@tanstack/react-router';
import { FileCode } from 'lucide-react';
import { lazy, type ReactNode, Suspense, useMemo } from 'react';
import { api } from '../../api/client.ts';
import { neverStale, useFullList, useGet, useTenant } from '../../api/queries.ts';
import { EditorActions } from '../../features/projects/editor-actions.tsx';
import { EditorNotices } from '../../features/projects/editor-notices.tsx';
import { type Datasets, type Definition, isRecipe } from '../../features/projects/model/definition.ts';
import { useSelection } from '../../features/projects/selection.ts';
import { useGuardedEdit } from '../../features/projects/use-guarded-edit.ts';
import {
  type ProjectDraft,
  type ProjectEditor,
  useProjectCheck,
  useProjectEditor,
} from '../../features/projects/use-project-editor.ts';
import { VersionsTab } from '../../features/projects/versions-tab.tsx';
import { Workbench } from '../../features/projects/workbench.tsx';
import { Button } from '../../ui/button.tsx';
import { confirmReplace } from '../../ui/editor/replace-draft.tsx';
import { Empty, Loaded, Notice, Skeleton } from '../../ui/feedback.tsx';
import { useUrlParams } from '../../ui/filters.tsx';
import { Page, useTabs } from '../../ui/page.tsx';
import { useHasRole, useMe } from '../../ui/roles.tsx';
import { Badge } from '../../ui/state.tsx';
import { ProjectJobs } from './project-jobs.tsx';
import '../../styles/project-editor.css';

const YamlTab = lazy(() => import('../../features/projects/yaml-tab.tsx'));

const projectsLink = <Link to="/projects">Projects</Link>;

interface LoadedProject {
  name: string;
  tenant: string;
  opened: ProjectDraft;
  datasets: Datasets;
}

interface ViewProps {
  name: string;
  definition: Definition;
  datasets: Datasets;
  savedVersion: number | null;
  /** Undefined when the project is shown read-only. */
  editor?: ProjectEditor;
  notice?: ReactNode;
}

function SaveStatus({ editor }: { editor: ProjectEditor }) {
  const { hasChanges, isSaved, hasConflict, hasInvalidYaml, failure, stored } = editor;
  if (hasConflict) return <Badge tone="bad">Conflict</Badge>;
  if (hasInvalidYaml) return <Badge tone="warn">YAML not saved</Badge>;
  if (!hasChanges) return <Badge>Version {stored.savedVersion}</Badge>;
  return <Badge tone="warn">{isSaved ? 'Draft saved' : failure ? 'Draft not saved' : 'Draft'}</Badge>;
}

function ProjectView({ name, definition, datasets, savedVersion, editor, notice }: ViewProps) {
  const [tab, tabs] = useTabs({ steps: 'Steps', yaml: 'YAML', versions: savedVersion !== null && 'Versions' });
  const check = useProjectCheck(definition, datasets);
  const recipe = isRecipe(definition) ? definition : undefined;
  const [selected, select] = useSelection(recipe?.steps, tab === 'steps');
  const { edit, formKey } = useGuardedEdit(editor);
  const base = String(editor?.saved?.base ?? '');
  const views = {
    steps: recipe ? (
      <Workbench key={formKey} {...{ name, recipe, check, datasets, selected, select, edit }} />
    ) : (
      <Empty icon={FileCode} title="This cannot be shown as steps">
        A project has a base and a list of steps, each with a type. Fix it in the YAML tab, or undo.
      </Empty>
    ),
    yaml: <YamlTab {...{ definition, editor }} issues={check.issues} />,
    versions: (
      <VersionsTab
        name={name}
        savedVersion={savedVersion!}
        current={[editor ? 'the editor' : 'the version shown', definition]}
      />
    ),
  };
  return (
    <Page
      title={name}
      parent={projectsLink}
      badges={editor && <SaveStatus editor={editor} />}
      actions={editor && <EditorActions {...{ editor, datasets }} issues={check.issues} showStep={select} />}
      tabs={tabs}
      fill={tab !== 'versions'}
    >
      {notice}
      {editor && <EditorNotices editor={editor} />}
      {datasets.has(base) && <ProjectJobs project={name} {...{ base, definition, datasets }} />}
      <Suspense fallback={<Skeleton />}>{views[tab]}</Suspense>
    </Page>
  );
}

function SavedVersion({
  name,
  datasets,
  version,
  savedVersion,
  editor,
}: LoadedProject & { version: number; savedVersion: number | null; editor?: ProjectEditor }) {
  const [, setParams] = useUrlParams();
  const query = useGet('GET /projects/{name}/versions/{version}', { name, version });
  const definition = query.data;
  if (!definition) return <LoadingPage name={name} query={query} />;
  const leave = () => setParams({ version: undefined });
  const restore = () =>
    confirmReplace(editor!, { title: `Restore version ${version}?`, submitLabel: 'Replace the draft' }, () => {
      editor!.replace(definition);
      leave();
    });
  const action = (
    <>
      {editor && <Button onClick={restore}>Restore into the draft</Button>}
      <Button onClick={leave}>Back to the latest</Button>
    </>
  );
  const notice = (editor || version !== savedVersion) && (
    <Notice action={action}>This is version {version}, on today's data.</Notice>
  );
  return <ProjectView key={version} {...{ name, definition, datasets, savedVersion, notice }} />;
}

function Editor(props: LoadedProject) {
  const { name, datasets } = props;
  const [{ version }] = useUrlParams();
  const editor = useProjectEditor(name, props.tenant, props.opened);
  const { savedVersion } = editor.stored;
  return version ? (
    <SavedVersion {...props} {...{ savedVersion, editor }} version={Number(version)} />
  ) : (
    <ProjectView {...{ name, datasets, savedVersion, editor }} definition={editor.definition} />
  );
}

/** The view for users who cannot edit. It shows the saved version rather than another user's draft. */
function ReadOnlyProject(props: LoadedProject) {
  const { name, datasets, opened } = props;
  const [{ version = opened.savedVersion }] = useUrlParams();
  return version === null ? (
    <ProjectView {...{ name, datasets }} definition={opened.definition} savedVersion={null} />
  ) : (
    <SavedVersion {...props} version={Number(version)} savedVersion={opened.savedVersion} />
  );
}

const LoadingPage = ({ name, query }: { name: string; query: { error: Error | null; refetch(): unknown } }) => (
  <Page title={name} parent={projectsLink}>
    <Loaded query={{ data: undefined, error: query.error, refetch: query.refetch }}>{() => null}</Loaded>
  </Page>
);

export default function ProjectPage() {
  const { name } = useParams({ from: '/projects/$name' });
  // Fetched only once. After that, the editor syncs the draft itself.
  const draft = useQuery({
    ...neverStale,
    gcTime: 0,
    queryKey: ['opened-project', name],
    queryFn: () => api.call('GET /projects/{name}/draft', { name }),
  });
  const [library, tenant, me] = [useFullList('GET /datasets'), useTenant(), useMe()];
  const datasets = useMemo(() => new Map(library.data?.map((dataset) => [dataset.name, dataset])), [library.data]);
  const View = useHasRole('editor') ? Editor : ReadOnlyProject;
  const pending = [draft, library, tenant, me].find(({ data }) => !data);
  if (pending) return <LoadingPage name={name} query={pending} />;
  return <View {...{ name, datasets }} tenant={tenant.data!.id} opened={draft.data!} />;
}
