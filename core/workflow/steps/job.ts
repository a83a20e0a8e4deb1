import { z } from 'zod';
import { name } from '../../model/name.ts';
import { formula, variableName } from '../../model/variables.ts';
import { controlStep, stepRule, stepSchema } from '../step-rule.ts';

/** In the name of the job, this stands for the current task of the chain around the step. */
export const taskPlaceholder = '${task}';

export const namesJobByTask = ({ job }: { job?: string }) => job?.includes(taskPlaceholder) ?? false;
export const jobForTask = ({ job }: { job: string }, task: string) => job.split(taskPlaceholder).join(task);

const jobName = z.string().superRefine((job, context) => {
  const issue = name.safeParse(jobForTask({ job }, 'a')).error?.issues[0];
  const advice = job.includes('${') ? ` The only expression that it may hold is ${taskPlaceholder}, in a chain.` : '';
  if (issue) context.addIssue({ code: 'custom', message: issue.message + advice });
});

/** Runs another job as a child run. The child of a test run is a test run too. */
export const jobRule = stepRule({
  ...controlStep,
  definition: stepSchema('job', { job: jobName, variables: z.record(variableName, formula).optional() }),
  result: z.object({
    job: z.string().optional().describe('The name of the job that ran.'),
    runId: z.string().describe('The id of the child run.'),
    outcome: z.string().describe('How the child run ended, such as success or completed-with-errors.'),
    variables: z.record(z.string(), z.json()).describe("The child run's variables when it ended."),
  }),
  // The jobs that a chain's tasks name are added by `jobReferences`, which sees the chain.
  references: (step) => (namesJobByTask(step) ? [] : [{ noun: 'job', name: step.job, role: 'runs', path: ['job'] }]),
  expressions({ job, variables = {} }, scope) {
    if (namesJobByTask({ job }) && !scope.isInChain)
      scope.issue(['job'], `Only a step in a task chain can run the job of its task's name (${taskPlaceholder}).`);
    for (const [variable, value] of Object.entries(variables)) scope.value(['variables', variable], value);
  },
  begin({ job, variables = {} }, context) {
    const values = Object.entries(variables).map(([variable, value]) => [variable, context.evaluate(value)]);
    return {
      type: 'start-job',
      job: jobForTask({ job }, context.chainTask ?? ''),
      variables: Object.fromEntries(values),
    };
  },
});
