import type { StepView } from '../../../core/workflow/view.ts';
import { RunLink, ServerMessage } from '../../ui/links.tsx';
import { Card } from '../../ui/page.tsx';
import { StateIcon } from '../../ui/state.tsx';
import { displayState, stepResult } from './results.ts';

/** Lists the tasks of a chain, with a link to the run of each task that ran a job. */
export const ChainTasks = ({ tasks }: { tasks: Record<string, StepView> }) => (
  <Card title="Tasks">
    <ul className="items">
      {Object.entries(tasks).map(([task, view]) => {
        const { runId, job = task } = stepResult(view);
        return (
          <li key={task}>
            <StateIcon state={displayState(view)} reason={view.reason} />
            <span className="grow message">
              {task}{' '}
              <span className="muted">
                <ServerMessage text={view.message ?? ''} />
              </span>
            </span>
            {runId && (
              <RunLink id={runId} className="link">
                Open the run<span className="sr-only"> of {job}</span>
              </RunLink>
            )}
          </li>
        );
      })}
    </ul>
  </Card>
);
