type Level = 'info' | 'warn' | 'error';

/**
 * The operator's log, as against a run's: one JSON object a line. `event` is a stable word to filter on. Fields hold
 * ids and names, and never a secret, a URL or a user's data.
 */
export function logEvent(level: Level, event: string, { error, ...fields }: Record<string, unknown> = {}) {
  const cause = error === undefined ? undefined : ((error as Error)?.stack ?? String(error));
  console[level](JSON.stringify({ time: new Date().toISOString(), level, event, ...fields, error: cause }));
}
