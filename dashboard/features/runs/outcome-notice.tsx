import { Link } from '@tanstack/react-router';
import type { RunView } from '../../../core/api/responses/runs.ts';
import type { Step, Steps } from '../../../core/model/step.ts';
import { flattenSteps } from '../../../core/workflow/view.ts';
import { Notice } from '../../ui/feedback.tsx';
import { CanvasLink, ProjectLink, RunLink, ServerMessage } from '../../ui/links.tsx';
import { RequireRole } from '../../ui/roles.tsx';
import { stateTone } from '../../ui/state.tsx';
import { runStateLabels } from '../../ui/text/labels.ts';
import { stepResult } from './results.ts';
import { useRetryOutlook } from './retry.tsx';
import { useHasJob } from './run-job.tsx';

interface Props {
  run: RunView;
  definitions: Steps | undefined;
}

/** Finds a step by a label without iterations, such as `each/load`. All the tasks of a chain share one definition. */
function definitionAt(steps: Steps | undefined, [name = '', ...rest]: string[]): Step | undefined {
  const step = steps?.[name];
  if (!step || rest.length === 0) return step;
  return step.type === 'chain' ? step.task : definitionAt('steps' in step ? step.steps : undefined, rest);
}

/** Links to the places in which the cause of a failure may lie. */
function FailureLinks({ run, definitions }: Props) {
  const hasJob = useHasJob(run);
  const failed = flattenSteps(run.steps).findLast(({ view }) => view.state === 'error');
  const path = failed?.label.replace(/\[\d+\]/g, '');
  const step = definitionAt(definitions, path?.split('/') ?? []);
  const childRun = failed && stepResult(failed.view).runId;
  return (
    <>
      {childRun && (
        <RunLink id={childRun} className="button">
          Open the child run
        </RunLink>
      )}
      {hasJob && (
        <RequireRole minRole="editor">
          {step?.type === 'publish' && (
            <ProjectLink name={step.project} className="button">
              Open the project
            </ProjectLink>
          )}
          {run.type === 'workflow' || run.type === 'chain' ? (
            <CanvasLink name={run.job} run={run.id} step={path} className="button">
              Show on the canvas
            </CanvasLink>
          ) : (
            <Link to="/jobs/$name" params={{ name: run.job }} search={{ tab: 'settings' }} className="button">
              Edit the job
            </Link>
          )}
        </RequireRole>
      )}
    </>
  );
}

/** Says why a run ended as it did, or what it waits for. */
export function OutcomeNotice({ run, definitions }: Props) {
  const isRetried = useRetryOutlook(run)?.retriedBy !== undefined;
  if (!run.message || run.reason === 'approval') return null;
  const hasFailed = run.state === 'error' || run.state === 'completed-with-errors';
  const failure = run.reason === 'timeout' ? 'The run timed out' : 'The run failed';
  return (
    <Notice
      tone={stateTone(run.state)}
      title={run.state === 'error' ? failure : runStateLabels[run.state]}
      action={hasFailed && !isRetried && <FailureLinks {...{ run, definitions }} />}
    >
      <p>
        <ServerMessage text={run.message} />
      </p>
    </Notice>
  );
}
