import { Pace } from '../../durable-objects/pace.ts';

const heldMs = 1000;
const promptRefusals = new Pace({ atOnce: 20, perSecond: 1 });

/**
 * How long to hold back a 429. A refusal costs nearly as much as a small request, so a caller that ignores
 * `Retry-After` would go on taking the thread from others. A held answer costs nothing, and occupies its connection.
 */
export const refusalDelayMs = (key: string, now: number) => (promptRefusals.take(key, now) > 0 ? heldMs : 0);
