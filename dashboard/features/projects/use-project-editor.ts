import { useMemo } from 'react';
import type { ApiResponse } from '../../../core/api/responses.ts';
import { checkDraft } from '../../../core/recipe/check-draft.ts';
import { api, createApi } from '../../api/client.ts';
import { isNotFound } from '../../api/errors.ts';
import { useGet } from '../../api/queries.ts';
import { useDraft } from '../../ui/editor/use-draft.ts';
import { type Datasets, type Definition, datasetSchema, isSameProject } from './model/definition.ts';

export type ProjectDraft = ApiResponse<'ProjectDraft'> & { isDeleted?: boolean };

const emptyDraft = { definition: {}, etag: '', isDraft: false, basedOn: null, savedVersion: null };
const deletedIfNotFound = (error: unknown) =>
  isNotFound(error) ? { ...emptyDraft, isDeleted: true } : Promise.reject(error);

const ifMatch = ({ etag }: ProjectDraft) => createApi({ headers: { 'if-match': etag || undefined } });

export const useProjectCheck = (definition: Definition, datasets: Datasets) =>
  useMemo(() => checkDraft(definition, (name) => datasetSchema(datasets, name)), [definition, datasets]);

/** The project editor's state. Edits are autosaved to the project's draft, which all the workspace's editors share. */
export function useProjectEditor(name: string, tenant: string, opened: ProjectDraft) {
  const read = () => api.call('GET /projects/{name}/draft', { name }).catch(deletedIfNotFound);

  /** Stores the draft, or discards it if the edits have led back to the saved version. */
  async function write(body: Definition, latest: ProjectDraft, query: object): Promise<ProjectDraft> {
    if (isSameProject(latest.definition, body)) return latest;
    const isReverted = latest.basedOn === version && latest.savedVersion === version && isSameProject(saved, body);
    if (isReverted) return ifMatch(latest).call('DELETE /projects/{name}/draft', { name }).then(read);
    return ifMatch(latest).call('PUT /projects/{name}/draft', { name, body, query });
  }

  const backupKey = `project.${tenant}.${name}`;
  const options = { name, queryKey: ['project-draft', name], read, write, areSame: isSameProject, backupKey };
  const editor = useDraft<Definition, ProjectDraft>(opened, { kind: 'project', autosave: true, ...options });
  const { savedVersion: version, isDraft, definition } = editor.stored;
  const saved = useGet('GET /projects/{name}/versions/{version}', { name, version: version!, enabled: !!version }).data;
  /** Saves the definition as the project's next version, and returns that version's number. */
  async function saveVersion(overwrite = false) {
    const project = await editor.save((draft) =>
      editor.confirmArrival(
        ifMatch(draft).call('POST /projects/{name}/draft/save', { name, body: { overwrite } }),
        (latest) => !latest.isDraft && isSameProject(latest.definition, draft.definition),
      ),
    );
    return project.savedVersion!;
  }

  /** Returns the version that has just the steps on screen. If that is the saved one, the draft is left to its author. */
  async function versionOnScreen() {
    const isSavedVersion = isSameProject(saved, editor.definition) && (await editor.refresh()).savedVersion === version;
    return isSavedVersion ? version! : saveVersion();
  }
  return {
    ...editor,
    /** The definition of the last saved version, as opposed to the draft. */
    saved,
    hasChanges: !isSameProject(isDraft ? saved : definition, editor.definition),
    saveVersion,
    versionOnScreen,
  };
}

export type ProjectEditor = ReturnType<typeof useProjectEditor>;
