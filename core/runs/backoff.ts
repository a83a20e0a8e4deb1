const firstDelayMs = 500;
const longestDelayMs = 5 * 60_000;
const longestRetryAfterMs = 24 * 3_600_000;

/** The delay after the given number of failures in a row. `jitter` is in [0, 1); `Retry-After` is a floor. */
export function backoffMs(failures: number, jitter: number, retryAfterMs = 0): number {
  const ceiling = Math.min(firstDelayMs * 2 ** (failures - 1), longestDelayMs);
  return Math.ceil(Math.max(ceiling * (0.75 + jitter / 4), Math.min(retryAfterMs, longestRetryAfterMs)));
}
