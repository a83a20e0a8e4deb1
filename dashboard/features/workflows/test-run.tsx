import { X } from 'lucide-react';
import { type ComponentProps, useMemo, useState } from 'react';
import type { RunView } from '../../../core/api/responses/runs.ts';
import { sameJson } from '../../../core/json.ts';
import type { Job } from '../../../core/model/job.ts';
import { flattenSteps } from '../../../core/workflow/view.ts';
import { neverStale, useGet } from '../../api/queries.ts';
import { IconButton } from '../../ui/button.tsx';
import { useUrlParams } from '../../ui/filters.tsx';
import { Select } from '../../ui/forms/fields.tsx';
import { RunLink, ServerMessage } from '../../ui/links.tsx';
import { StateBadge } from '../../ui/state.tsx';
import { Elapsed } from '../../ui/time.tsx';
import { Approvals } from '../runs/approval.tsx';
import { RunActions } from '../runs/run-actions.tsx';
import { RunLog } from '../runs/run-log.tsx';
import { StepPanel, Variables } from '../runs/step-panel.tsx';
import { CutBadge, TestNotices } from '../runs/test-notices.tsx';
import { TestPreviews } from '../runs/test-previews.tsx';
import { getStepStates, shownIteration } from './canvas/step-states.ts';

/** Loads the run named in the URL, whose step states are overlaid on the canvas. */
export function useShownRun(job: Job) {
  const [{ run: id = '' }, setParams] = useUrlParams();
  const run = useGet('GET /runs/{id}', { id, enabled: id !== '' }).data;
  const runDefinition = useGet('GET /runs/{id}/snapshot', { id, enabled: id !== '', ...neverStale }).data?.definition;
  const [iterationByLoop, setIterationByLoop] = useState(new Map<string, number>());
  const stepStates = useMemo(
    () => run && runDefinition && getStepStates(job, runDefinition, run.steps, iterationByLoop),
    [job, runDefinition, run, iterationByLoop],
  );
  return {
    ...{ run, stepStates, iterationByLoop },
    /** Whether the run is of the job as the canvas has it now, wherever its steps are drawn. */
    isOfJob: sameJson({ ...job, layout: null }, { ...runDefinition, layout: null }),
    chooseIteration: (loop: string, pass: number) => setIterationByLoop(new Map(iterationByLoop).set(loop, pass)),
    show: (next: string | undefined) => setParams({ run: next }),
  };
}

export type ShownRun = ReturnType<typeof useShownRun>;

interface StepResultProps {
  id: string;
  shown: ShownRun;
}

export function StepResult({ id, shown: { stepStates, iterationByLoop, chooseIteration } }: StepResultProps) {
  const step = stepStates!.get(id)!;
  const { iterations = [] } = step.view;
  return (
    <div className="stack">
      {iterations.length > 1 && (
        <Select
          label="Iteration shown on the canvas"
          options={iterations.map(({ iteration }) => [iteration, `Iteration ${iteration}`])}
          value={shownIteration(step.view, iterationByLoop.get(id))!.iteration}
          onChange={(pass) => chooseIteration(id, pass)}
        />
      )}
      <StepPanel step={step} />
    </div>
  );
}

export function RunSummary({ run, onClose }: { run: RunView; onClose(): void }) {
  return (
    <div className="line run-summary">
      <span role="status">
        <StateBadge state={run.state} reason={run.reason} />
      </span>
      <CutBadge run={run} />
      {run.startedAt && (
        <span className="muted hide-sm">
          <Elapsed span={run} />
        </span>
      )}
      <RunLink id={run.id} className="link hide-sm">
        Open the run
      </RunLink>
      {!run.finishedAt && <RunActions run={run} />}
      <IconButton icon={X} label="Take the run off the canvas" onClick={onClose} />
    </div>
  );
}

export const RunDetails = ({ run, onTestAgain }: ComponentProps<typeof TestNotices>) => (
  <div className="stack">
    <Approvals runId={run.id} steps={flattenSteps(run.steps)} />
    {run.message && run.reason !== 'approval' && (
      <p className="message">
        <ServerMessage text={run.message} />
      </p>
    )}
    <TestNotices {...{ run, onTestAgain }} />
    {run.kind === 'test' && run.finishedAt && <TestPreviews runId={run.id} />}
    <RunLog run={run} />
    <Variables run={run} />
  </div>
);
