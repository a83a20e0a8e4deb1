import { z } from 'zod';
import { duration } from '../../model/duration.ts';
import { name } from '../../model/name.ts';
import { remoteLog } from '../result-fields.ts';
import { stepRule, stepSchema } from '../step-rule.ts';

const qlikReloadStep = stepSchema('qlik-reload', {
  connection: name,
  app: z.string().min(1).max(200),
  partial: z.boolean().optional(),
  weight: z.int().min(1).max(10).optional(),
  variables: z
    .record(z.string().min(1).max(256), z.string())
    .refine((named) => Object.keys(named).length <= 20, 'A reload takes at most 20 variables.')
    .optional(),
  every: duration('10ms', '24h').optional(),
  timeLimit: duration('1ms').optional(),
});
export type QlikReloadStep = z.infer<typeof qlikReloadStep>;

const text = (description: string) => z.string().nullish().describe(description);

export const qlikReloadRule = stepRule({
  definition: qlikReloadStep,
  result: z.object({
    reloadId: text('The id of the reload in Qlik.'),
    status: text('Its last status in Qlik, such as SUCCEEDED or FAILED.'),
    queuedAt: text('When Qlik queued the reload.'),
    reloadStartedAt: text('When the reload started.'),
    reloadEndedAt: text('When the reload ended.'),
    log: remoteLog,
  }),
  references: (step) => [
    { noun: 'connection', name: step.connection, role: 'uses', path: ['connection'], type: 'qlik' },
  ],
  expressions({ variables, app }, scope) {
    scope.template(['variables'], variables);
    scope.template(['app'], app);
  },
  requests: () => [],
  sideEffects: () => 'external',
  timeout: () => 'optional',
  tasks: { 'qlik-reload': ({ step }: { step: QlikReloadStep }) => ({ connections: [step.connection] }) },
  begin: (step) => ({ type: 'start-task', work: { kind: 'qlik-reload', step } }),
});
