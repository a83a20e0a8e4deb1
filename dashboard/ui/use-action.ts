import { type MutateOptions, type UseMutationOptions, useMutation } from '@tanstack/react-query';
import { useState } from 'react';
import { sameJson } from '../../core/json.ts';
import { refreshAll } from '../api/queries.ts';
import { asOneAction } from '../api/repeats.ts';
import { ignoreSecondClick } from '../lib/second-click.ts';
import { dismissUnanswered, toastError } from './toasts.tsx';

interface OnceOptions<Result, Input> extends UseMutationOptions<Result, Error, Input> {
  mutationFn(input: Input): Promise<Result>;
  /** Ignores every call while one is under way. By default, a call with another input goes ahead. */
  isExclusive?: boolean;
}

/** A `useMutation` that acts once, even after a double click or a repeat that follows a lost response. */
export function useOnce<Result, Input = void>({ mutationFn, isExclusive, ...options }: OnceOptions<Result, Input>) {
  const mutation = useMutation({ ...options, mutationFn: (input: Input) => asOneAction(() => mutationFn(input)) });
  // `isPending` changes only with the next render, which is too late for a second click.
  const [underWay] = useState(() => new Map<Input, Promise<Result>>());
  function mutateAsync(input: Input, callbacks?: MutateOptions<Result, Error, Input>) {
    ignoreSecondClick();
    for (const [other, result] of underWay) if (isExclusive || sameJson(other, input)) return result;
    // If the service is still out of reach, this action will say so itself.
    dismissUnanswered();
    const result = mutation.mutateAsync(input, callbacks).finally(() => underWay.delete(input));
    underWay.set(input, result);
    return result;
  }
  const mutate = (...args: Parameters<typeof mutateAsync>) => void mutateAsync(...args).catch(() => {});
  return { ...mutation, mutate, mutateAsync };
}

/** A mutation for a button or menu item. An error is shown as a toast, and all queries are refetched afterwards. */
export function useAction<Input = void>(action: (input: Input) => Promise<unknown>) {
  return useOnce({ mutationFn: action, onError: toastError, onSettled: refreshAll });
}
