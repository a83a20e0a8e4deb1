import { z } from 'zod';
import { Fault } from '../../core/fault.ts';
import { queryOf, router } from './context.ts';
import { comparisonResponse } from './datasets.ts';
import { runView } from './runs.ts';

const stepVersion = z.object({ dataset: z.string(), version: z.int() });

/** What the version that a step wrote, or that an approval is about, changed. */
export const runDiffRoutes = router().get('/runs/:id/diff', async (c) => {
  const { step } = queryOf(c, z.object({ step: z.string() }));
  const { steps } = await runView(c, c.req.param('id'));
  const { data } = stepVersion.safeParse(Object.hasOwn(steps, step) && steps[step]!.result);
  if (!data)
    throw new Fault('not-found', `The run has no step "${step}" with a version of a dataset.`, { status: 404 });
  return comparisonResponse(c, await c.var.tenant.datasets.version(data.dataset, data.version));
});
