import { CatchBoundary } from '@tanstack/react-router';
import { Copy, Trash2, X } from 'lucide-react';
import { Tabs } from 'radix-ui';
import type { ReactNode } from 'react';
import type { RunView } from '../../../core/api/responses/runs.ts';
import type { Job } from '../../../core/model/job.ts';
import { type Step, stepName } from '../../../core/model/step.ts';
import { commonFields } from '../../../core/workflow/step-rule.ts';
import { useTenant } from '../../api/queries.ts';
import { IconButton } from '../../ui/button.tsx';
import { FieldScope, FormState } from '../../ui/forms/form-state.tsx';
import { FormCrashNotice } from '../../ui/forms/yaml-field.tsx';
import { stepKind } from '../../ui/steps/step-kinds.ts';
import type { Commands } from './canvas/commands.ts';
import { KindIcon } from './canvas/step-node.tsx';
import { Configuration } from './forms/configuration.tsx';
import { Execution } from './forms/execution.tsx';
import type { ChangeJob } from './model/edits.ts';
import { renameStep, replaceStep } from './model/edits.ts';
import { sampleAt } from './model/samples.ts';
import { childId, nameFromId, parentId, stepAt, stepPath } from './model/step-tree.ts';
import type { StepError, Validation } from './model/validation.ts';
import { StepContext, type StepContextValue } from './widgets/step-context.ts';
import { useCommittedText } from './widgets/use-committed-text.ts';

export type PaneTab = 'configuration' | 'execution' | 'result';

export const tabForError = ({ keys: [key] }: StepError): PaneTab =>
  key !== undefined && Object.hasOwn(commonFields, key) ? 'execution' : 'configuration';

interface Props {
  name: string;
  job: Job;
  id: string;
  change: ChangeJob;
  commands: Commands;
  validation: Validation;
  canEdit: boolean;
  test: RunView | undefined;
  /** The content of the Result tab. It is set if the step has a state in `test`, the run that the canvas shows. */
  result: ReactNode;
  tab: PaneTab;
  onTab(tab: PaneTab): void;
}

/** Returns an id for the focused text input. Edits with the same id are undone together, not keystroke by keystroke. */
export function undoGroup(): string | undefined {
  const box = document.activeElement?.closest('input:not([type=checkbox], [type=radio]), textarea, [contenteditable]');
  return box ? box.id || box.getAttribute('aria-describedby')! : undefined;
}

function Head({ job, id, change, commands, canEdit }: Props) {
  const kind = stepKind(stepAt(job, id)!);
  const validate = (name: string) =>
    stepName.safeParse(name).error?.issues[0]?.message ??
    (stepAt(job, childId(parentId(id), name)) && `There is already a step named "${name}".`);
  const { input, problem } = useCommittedText(nameFromId(id), validate, (name) => {
    change((old) => renameStep(old, id, name));
    commands.trackRename(id, childId(parentId(id), name));
  });
  return (
    <div className="pane-head">
      <KindIcon kind={kind} />
      <div className="grow">
        <input
          className="step-name"
          aria-label="Step name"
          aria-invalid={problem ? true : undefined}
          aria-describedby="step-kind"
          readOnly={!canEdit}
          {...input}
        />
        <p id="step-kind" className={problem ? 'field-error' : 'muted'}>
          {problem ?? kind.label}
        </p>
      </div>
      {canEdit && <IconButton icon={Copy} label="Duplicate the step" onClick={commands.duplicate} />}
      {canEdit && <IconButton icon={Trash2} label="Delete the step" onClick={commands.remove} />}
      <IconButton icon={X} label="Close the properties" onClick={() => commands.select([])} />
    </div>
  );
}

export function StepPane(props: Props) {
  const { name, job, id, change, commands, validation, canEdit, test, result, onTab } = props;
  const step = stepAt(job, id)!;
  const timeZone = useTenant().data?.timeZone;
  const errors = validation.errors.filter((error) => error.id === id);
  const tabs = { configuration: 'Configuration', execution: 'Execution', ...(result ? { result: 'Result' } : {}) };
  const tab = props.tab in tabs ? props.tab : 'configuration';
  const context: StepContextValue = {
    variablesAt: (keys) => validation.variablesAt([...stepPath(id), ...keys]),
    sampleAt: (keys) => sampleAt(name, job, id, keys, test, timeZone),
    readOnly: !canEdit,
  };
  function onChange(edit: (old: Step) => Step) {
    change((old) => (stepAt(old, id) ? replaceStep(old, id, edit(stepAt(old, id)!)) : old), undoGroup());
  }
  return (
    <Tabs.Root className="pane-tabs" value={tab} onValueChange={(next) => onTab(next as PaneTab)}>
      <Head {...props} />
      <Tabs.List className="tabs" aria-label="Properties">
        {Object.entries(tabs).map(([each, label]) => (
          <Tabs.Trigger key={each} value={each}>
            {label}
            {errors.some((error) => tabForError(error) === each) && <i className="error-dot" title="Has an error" />}
          </Tabs.Trigger>
        ))}
      </Tabs.List>
      <Tabs.Content value={tab} className="pane-body">
        {tab === 'result' ? (
          result
        ) : (
          <fieldset key={tab} className="stack" disabled={!canEdit}>
            <StepContext value={context}>
              <FormState value={step} {...{ onChange, errors }}>
                <CatchBoundary getResetKey={() => JSON.stringify(step)} errorComponent={FormCrashNotice}>
                  <FieldScope at={[]} keepEmpty>
                    {tab === 'execution' ? <Execution {...{ job, id, commands }} /> : <Configuration step={step} />}
                  </FieldScope>
                </CatchBoundary>
              </FormState>
            </StepContext>
          </fieldset>
        )}
      </Tabs.Content>
    </Tabs.Root>
  );
}
