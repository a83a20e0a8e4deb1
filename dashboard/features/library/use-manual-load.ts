import { useNavigate } from '@tanstack/react-router';
import { useEffect, useRef, useState } from 'react';
import type { ApiResponse } from '../../../core/api/responses.ts';
import { sameJson } from '../../../core/json.ts';
import { api } from '../../api/client.ts';
import { isUnanswered } from '../../api/errors.ts';
import { refreshAll } from '../../api/queries.ts';
import { newKey } from '../../api/repeats.ts';
import type { RequestSettings } from '../../api/transport.ts';
import { pluralize } from '../../ui/text/numbers.ts';
import { toast } from '../../ui/toasts.tsx';

type Loaded = ApiResponse<'LoadedVersion'>;

/** A load that the server may be working on, or may have finished. `values` are the form's. */
interface Attempt {
  values: { name: string };
  key: string;
  isInFlight?: boolean;
}

function describe({ version, dataset, rowCount, counts }: Loaded) {
  const rejected = counts?.rejected
    ? ` ${pluralize(counts.rejected, 'row was', 'rows were')} left out: see Rejects.`
    : '';
  return `Version ${version} of ${dataset} has ${pluralize(rowCount, 'row')}.${rejected}`;
}

const nothingNewAdvice = 'To load it all the same, choose another process mode.';
const cancelledMessage = 'The load was cancelled. Nothing was added.';
const tooLateMessage = (loaded: Loaded) => `It was too late to cancel. ${describe(loaded)}`;

/** Stops a load for good. Returns the version that it made, if it had already finished. */
async function cancel({ values: { name }, key }: Attempt): Promise<Loaded | undefined> {
  const { loaded } = await api.call('DELETE /datasets/{name}/loads/{key}', { name, key }).catch((cause) => {
    throw new Error(`The load could not be cancelled, and may still add a version to ${name}. ${cause.message}`, {
      cause,
    });
  });
  return loaded;
}

/** Finds out what became of a load whose response was lost, once its dialog has been closed. */
async function abandon(attempt: Attempt) {
  try {
    const loaded = await cancel(attempt);
    if (loaded) toast(tooLateMessage(loaded), 'bad');
    else toast(cancelledMessage);
  } catch (error) {
    toast((error as Error).message, 'bad');
  }
  refreshAll();
}

/**
 * Runs the load of an upload or import dialog, and opens its version. The dialog adds at most one version: a load whose
 * response was lost is repeated under its key, or is cancelled before another is sent. `mayHaveLoaded` is set from the
 * start of a load until it is known to have added nothing.
 */
export function useManualLoad() {
  const navigate = useNavigate();
  const unsettled = useRef<Attempt>(undefined);
  const [mayHaveLoaded, setMayHaveLoaded] = useState(false);
  useEffect(
    () => () => {
      if (unsettled.current && !unsettled.current.isInFlight) void abandon(unsettled.current);
    },
    [],
  );

  function open(loaded: Loaded, message: string, tone?: 'bad') {
    unsettled.current = undefined;
    toast(message, tone);
    return navigate({ to: '/library/$name', params: { name: loaded.dataset } });
  }

  function forget() {
    unsettled.current = undefined;
    setMayHaveLoaded(false);
  }

  async function load(
    values: Attempt['values'],
    signal: AbortSignal,
    send: (settings: RequestSettings) => Promise<Loaded>,
  ) {
    if (unsettled.current && !sameJson(unsettled.current.values, values)) {
      const earlier = await cancel(unsettled.current);
      if (earlier)
        return open(earlier, `The earlier try had loaded it, without your later changes. ${describe(earlier)}`, 'bad');
      forget();
    }
    unsettled.current ??= { values, key: newKey() };
    const attempt = unsettled.current;
    setMayHaveLoaded(true);
    attempt.isInFlight = true;
    let loaded: Loaded | undefined;
    try {
      loaded = await send({ signal, headers: { 'idempotency-key': attempt.key } });
    } catch (error) {
      if (!signal.aborted) {
        if (!isUnanswered(error)) forget();
        throw error;
      }
      loaded = await cancel(attempt);
    } finally {
      attempt.isInFlight = false;
    }
    if (loaded && loaded.outcome !== 'nothing-new')
      return signal.aborted ? open(loaded, tooLateMessage(loaded), 'bad') : open(loaded, describe(loaded));
    forget();
    if (loaded) throw new Error([...(loaded.messages ?? []), nothingNewAdvice].join(' '));
    toast(cancelledMessage);
    throw signal.reason;
  }

  return { load, mayHaveLoaded };
}
