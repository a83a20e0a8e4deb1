import { Download, History, Keyboard, RotateCcw, Trash2, Upload } from 'lucide-react';
import { useRef } from 'react';
import { isObject } from '../../../core/json.ts';
import { saveFile } from '../../api/downloads.ts';
import { showDialog } from '../../ui/dialog.tsx';
import { showEarlierDrafts } from '../../ui/editor/earlier-drafts.tsx';
import { confirmReplace } from '../../ui/editor/replace-draft.tsx';
import { writeYaml } from '../../ui/editor/yaml-text.ts';
import { MenuItem, MenuSeparator, MoreMenu } from '../../ui/menu.tsx';
import { ShortcutsDialog } from '../../ui/shortcuts-dialog.tsx';
import { toast } from '../../ui/toasts.tsx';
import { confirmDeleteDraft } from '../jobs/draft-actions.tsx';
import type { JobEditor } from '../jobs/drafts.ts';
import { canvasShortcuts } from './canvas/canvas-keys.ts';
import { parseJob } from './model/parse-job.ts';

/** The largest request body that the server accepts. */
const maxBytes = 1_000_000;

export function WorkflowMenu({ editor, onImported }: { editor: JobEditor; onImported(): void }) {
  const { name, stored } = editor;
  const removeDraft = () => confirmDeleteDraft(editor);
  const picker = useRef<HTMLInputElement>(null);

  async function importFile(file: File) {
    const reject = (why: string) => toast(`${file.name} was not imported. ${why}`, 'bad');
    if (file.size > maxBytes) return reject('A job has at most 1 MB.');
    let others: string[] = [];
    // From a definitions file, take the job with this name, or the file's only job.
    const { job, errors } = parseJob(await readTextFile(file), (value) => {
      if (!isObject(value.jobs)) return value;
      const jobs = new Map(Object.entries(value.jobs));
      if (jobs.has(name) || jobs.size === 1) return jobs.get(name) ?? [...jobs.values()][0];
      others = [...jobs.keys()];
      return value;
    });
    if (others.length > 0) return reject(`It has no job named "${name}", but ${others.slice(0, 5).join(', ')}.`);
    if (!job) return reject(errors[0]!.message);
    confirmReplace(editor, { title: `Replace the draft with ${file.name}?`, submitLabel: 'Import' }, () => {
      editor.replace(job);
      onImported();
      toast(`Imported ${file.name}. Undo brings back what was here.`);
    });
  }

  const exportFile = () =>
    saveFile(new Blob([editor.yaml ?? writeYaml(editor.definition)], { type: 'application/yaml' }), `${name}.yaml`);
  return (
    <>
      <MoreMenu label="More for this workflow">
        <MenuItem label="Import a file…" icon={Upload} minRole="editor" onSelect={() => picker.current!.click()} />
        <MenuItem label="Export as YAML" icon={Download} onSelect={exportFile} />
        <MenuItem
          label="Keyboard shortcuts"
          icon={Keyboard}
          onSelect={() => showDialog(<ShortcutsDialog shortcuts={canvasShortcuts} />)}
        />
        <MenuItem label="Earlier drafts…" icon={History} minRole="editor" onSelect={() => showEarlierDrafts(editor)} />
        {(editor.isChanged || stored.draft) && <MenuSeparator />}
        {editor.isChanged && (
          <MenuItem label="Discard unsaved changes" icon={RotateCcw} onSelect={() => editor.rebase(stored)} />
        )}
        {stored.draft && (
          <MenuItem label="Delete the draft…" icon={Trash2} minRole="editor" danger onSelect={removeDraft} />
        )}
      </MoreMenu>
      <input
        ref={picker}
        type="file"
        hidden
        accept=".yaml,.yml,.json"
        onChange={({ target }) => {
          if (target.files?.[0]) void importFile(target.files[0]);
          target.value = '';
        }}
      />
    </>
  );
}

/** Decodes UTF-8, or UTF-16 with a byte-order mark, which some Windows tools write. */
async function readTextFile(file: File): Promise<string> {
  const bytes = new Uint8Array(await file.arrayBuffer());
  return new TextDecoder({ 255: 'utf-16le', 254: 'utf-16be' }[bytes[0]!] ?? 'utf-8').decode(bytes);
}
