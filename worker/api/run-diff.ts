import { z } from 'zod';
import { Fault } from '../../core/fault.ts';
import { compare } from './datasets.ts';
import type { Handlers } from './handlers.ts';
import { runView } from './runs.ts';

const stepVersion = z.object({ dataset: z.string(), version: z.int() });

/** What the version that a step wrote, or that an approval is about, changed. */
export const runDiffHandlers = {
  async 'GET /runs/{id}/diff'(c, { params, query: { step, ...comparing } }) {
    const { steps } = await runView(c, params.id);
    const { data } = stepVersion.safeParse(Object.hasOwn(steps, step) && steps[step]!.result);
    if (!data)
      throw new Fault('not-found', `The run has no step "${step}" with a version of a dataset.`, { status: 404 });
    return compare(c, await c.var.tenant.datasets.version(data.dataset, data.version), comparing);
  },
} satisfies Handlers;
