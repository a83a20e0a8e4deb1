import { ChevronDown, ChevronUp, CircleAlert, CircleCheck, FlaskConical } from 'lucide-react';
import type { TestOptions } from '../../../core/model/launch.ts';
import { Button } from '../../ui/button.tsx';
import { Scroller } from '../../ui/page.tsx';
import { describePath, messageText } from '../../ui/text/form-words.ts';
import { pluralize } from '../../ui/text/numbers.ts';
import type { StepError } from './model/validation.ts';
import { RunDetails, RunSummary, type ShownRun } from './test-run.tsx';

export type PanelTab = 'errors' | 'run' | undefined;

interface Props {
  errors: StepError[];
  shown: ShownRun;
  open: PanelTab;
  onOpen(panelTab: PanelTab): void;
  onChoose(error: StepError): void;
  onTestAgain(options: TestOptions): Promise<unknown>;
}

const maxListed = 100;

/** The bar below the canvas. It expands to show either the validation errors or the details of a run. */
export function BottomPanel({ errors, shown: { run, show }, open, onOpen, onChoose, onTestAgain }: Props) {
  const panelTab = (open === 'errors' ? errors.length > 0 : run) ? open : undefined;
  const toggle = (which: PanelTab) => ({
    tone: 'quiet' as const,
    'aria-expanded': panelTab === which,
    onClick: () => onOpen(panelTab === which ? undefined : which),
  });
  const chevron = (which: PanelTab) => (panelTab === which ? <ChevronDown /> : <ChevronUp />);
  return (
    <section className="bottom-panel" aria-label="Errors and tests">
      <div className="line bottom-bar">
        {errors.length > 0 ? (
          <Button icon={CircleAlert} data-tone="bad" {...toggle('errors')}>
            {pluralize(errors.length, 'error')} {chevron('errors')}
          </Button>
        ) : (
          <span className="line muted no-errors" data-tone="good">
            <CircleCheck /> No errors
          </span>
        )}
        {run && (
          <Button icon={FlaskConical} {...toggle('run')}>
            {run.kind === 'test' ? 'Test run' : 'Run'} {chevron('run')}
          </Button>
        )}
        {run && <RunSummary run={run} onClose={() => show(undefined)} />}
      </div>
      {panelTab === 'errors' && (
        <ul className="bottom-body error-list" aria-label="Errors">
          {errors.slice(0, maxListed).map((error) => (
            <li key={error.path + error.message}>
              <button type="button" onClick={() => onChoose(error)}>
                <CircleAlert />
                <b>{error.id || 'The job'}</b>
                <span className="grow">{messageText(error.message)}</span>
                <span className="faint hide-sm">{describePath(error.keys)}</span>
              </button>
            </li>
          ))}
          {errors.length > maxListed && <li className="muted">And {errors.length - maxListed} more.</li>}
        </ul>
      )}
      {panelTab === 'run' && (
        <Scroller label="The run" className="bottom-body run-details">
          <RunDetails run={run!} onTestAgain={onTestAgain} />
        </Scroller>
      )}
    </section>
  );
}
