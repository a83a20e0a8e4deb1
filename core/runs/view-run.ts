import type { RunView } from '../api/responses/runs.ts';
import { formatInstant, viewSteps, viewVariables } from '../workflow/view.ts';
import { maskRunView } from './fetched-secrets.ts';
import type { Run } from './run.ts';

/** Returns a run as the API shows it, with its secrets masked. */
export function viewRun(run: Run): RunView {
  const view: RunView = {
    id: run.id,
    job: run.job,
    type: run.jobType,
    kind: run.kind,
    state: run.state,
    reason: run.cause?.code,
    message: run.cause?.message,
    trigger: run.trigger,
    counted: run.counted ?? false,
    queuedAt: formatInstant(run.queuedAt)!,
    scheduledFor: formatInstant(run.scheduledFor),
    startedAt: formatInstant(run.startedAt),
    finishedAt: formatInstant(run.finishedAt),
    dateRange: run.dateRange,
    parentRun: run.parent?.runId,
    retryOf: run.retryOf,
    files: run.files,
    test: run.test,
    cuts: run.cuts,
    steps: run.graph ? viewSteps(run.graph.root) : {},
    variables: viewVariables(run.graph?.root.variables ?? run.givenVariables ?? {}),
  };
  return maskRunView(view, run.secrets);
}
