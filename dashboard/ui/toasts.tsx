import { CircleAlert, CircleCheck, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { isUnanswered } from '../api/errors.ts';
import { createStore } from '../lib/store.ts';
import { IconButton } from './button.tsx';
import { ServerMessage } from './links.tsx';

const visibleToasts = createStore<{ id: number; message: ReactNode; tone: 'good' | 'bad'; isUnanswered?: boolean }[]>(
  [],
);
let lastId = 0;

const dismiss = (id: number) => visibleToasts.set(visibleToasts.get().filter((each) => each.id !== id));

function show(message: ReactNode, tone: 'good' | 'bad', isUnanswered?: boolean) {
  const id = ++lastId;
  visibleToasts.set([...visibleToasts.get().slice(-2), { id, message, tone, isUnanswered }]);
  setTimeout(() => dismiss(id), tone === 'bad' ? 15_000 : 5000);
}

export const toast = (message: ReactNode, tone: 'good' | 'bad' = 'good') => show(message, tone);

export const toastError = (error: Error) => show(error.message, 'bad', isUnanswered(error));

/** Takes down the advice to try again after a request that got no response. */
export const dismissUnanswered = () => visibleToasts.set(visibleToasts.get().filter((each) => !each.isUnanswered));

export function Toasts() {
  return (
    <div className="toasts" role="status">
      {visibleToasts.useValue().map(({ id, message, tone }) => (
        <div key={id} className="floating toast" data-tone={tone}>
          {tone === 'good' ? <CircleCheck /> : <CircleAlert />}
          <p>{tone === 'bad' && typeof message === 'string' ? <ServerMessage text={message} /> : message}</p>
          <IconButton icon={X} label="Dismiss" onClick={() => dismiss(id)} />
        </div>
      ))}
    </div>
  );
}
