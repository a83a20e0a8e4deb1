import { useState } from 'react';
import { confirmAction } from '../../ui/forms/confirm.tsx';
import type { ProjectEditor } from './use-project-editor.ts';

/**
 * Returns the editor's `change`, which first asks if the change would drop YAML that cannot be read. Key the forms with
 * `formKey`, so that a control does not go on showing an edit that was not made.
 */
export function useGuardedEdit(editor: ProjectEditor | undefined) {
  const [formKey, setFormKey] = useState(0);
  const ask: ProjectEditor['change'] = (...edit) => {
    setFormKey(formKey + 1);
    confirmAction({
      title: 'Drop the YAML that you typed?',
      description: 'It cannot be read, so these steps do not include it. Changing them replaces that text.',
      submitLabel: 'Drop it and make the change',
      dismissLabel: 'Keep the YAML',
      danger: true,
      onSubmit: async () => editor!.change(...edit),
    });
  };
  return { edit: editor?.hasInvalidYaml ? ask : editor?.change, formKey };
}
