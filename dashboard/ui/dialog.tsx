import { X } from 'lucide-react';
import { type ReactNode, Suspense, useEffect, useLayoutEffect, useRef } from 'react';
import { createStore } from '../lib/store.ts';
import { IconButton } from './button.tsx';

const current = createStore<{ content: ReactNode; id: number } | undefined>(undefined);
let lastId = 0;

export const showDialog = (content: ReactNode) => current.set({ content, id: ++lastId });
export const closeDialog = () => current.set(undefined);

/** Returns a function that closes the dialog that is open now. The function does nothing if another has replaced it. */
export function createDialogCloser() {
  const shown = current.get();
  return () => current.get() === shown && closeDialog();
}

export function DialogOutlet() {
  const shown = current.useValue();
  useEffect(() => closeDialog, []);
  return <Suspense key={shown?.id}>{shown?.content}</Suspense>;
}

/** Called in place of closing the dialog, when the user presses Escape or the close button. */
type Dismiss = (by: 'escape' | 'button') => void;

interface ModalProps {
  className: string;
  label: string;
  onDismiss?: Dismiss;
  children: ReactNode;
}

/** A native modal `<dialog>`, which traps the focus and restores it on close. */
export function Modal({ className, label, onDismiss, children }: ModalProps) {
  const ref = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = ref.current!;
    dialog.showModal();
    dialog.querySelector<HTMLElement>('input:not([type=file]), select, textarea, [type=submit]')?.focus();
    return () => dialog.close();
  }, []);
  return (
    <dialog
      ref={ref}
      className={className}
      aria-label={label}
      onCancel={(event) => {
        // A file input sends this event too, when its picker is dismissed.
        if (!onDismiss || event.target !== ref.current) return;
        event.preventDefault();
        onDismiss('escape');
      }}
      onClose={() => {
        if (ref.current?.open !== false) return;
        // A browser ignores `preventDefault` on a second Escape in a row.
        if (onDismiss) ref.current.showModal();
        else closeDialog();
      }}
    >
      {children}
    </dialog>
  );
}

export interface DialogProps {
  title: string;
  description?: ReactNode;
  size?: 'medium' | 'large';
  children?: ReactNode;
}

/** A dialog's title bar, with the layout below it left to the caller. */
export function DialogFrame({ title, description, size, onDismiss, children }: DialogProps & { onDismiss?: Dismiss }) {
  return (
    <Modal className={`dialog ${size ?? ''}`} label={title} onDismiss={onDismiss}>
      <div className="dialog-head">
        <div>
          <h2>{title}</h2>
          {description && <p className="muted">{description}</p>}
        </div>
        <IconButton icon={X} label="Close" onClick={() => (onDismiss ?? closeDialog)('button')} />
      </div>
      {children}
    </Modal>
  );
}

export const Dialog = ({ footer, children, ...frame }: DialogProps & { footer?: ReactNode }) => (
  <DialogFrame {...frame}>
    <div className="dialog-body">{children}</div>
    {footer && <div className="dialog-foot row">{footer}</div>}
  </DialogFrame>
);
