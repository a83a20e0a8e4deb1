import type { ComponentProps, ReactNode } from 'react';
import { showDialog } from '../dialog.tsx';
import { FormDialog } from './form-dialog.tsx';

/** Shows a dialog without fields, which runs `onSubmit` if the user confirms. */
export const confirmAction = (props: ComponentProps<typeof FormDialog>) => showDialog(<FormDialog {...props} />);

export const confirmDelete = (what: string, consequence: ReactNode, onSubmit: () => Promise<unknown>) =>
  confirmAction({ title: `Delete ${what}?`, description: consequence, submitLabel: 'Delete', danger: true, onSubmit });
