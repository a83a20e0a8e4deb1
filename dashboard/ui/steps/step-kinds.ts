import type { Step } from '../../../core/model/step.ts';
import { humanize } from '../text/labels.ts';
import { branchForm } from './branch.ts';
import { breakForm } from './break.ts';
import { callForm } from './call.ts';
import { chainForm } from './chain.ts';
import { expressionForm } from './expression.ts';
import { forEachForm } from './for-each.ts';
import { importForm } from './import.ts';
import { jobForm } from './job.ts';
import { logicForm } from './logic.ts';
import { publishForm } from './publish.ts';
import { qlikReloadForm } from './qlik-reload.ts';
import { scriptForm } from './script.ts';
import type { FormFor, StepForm, StepKind } from './step-form.ts';
import { getWaitKind, waitForm, waits } from './wait.ts';
import { whileForm } from './while.ts';

/** Every type of workflow step, in the order in which they are listed. */
export const stepForms: { [Type in Step['type']]: StepForm<Type> } = {
  import: importForm,
  publish: publishForm,
  branch: branchForm,
  expression: expressionForm,
  'for-each': forEachForm,
  while: whileForm,
  break: breakForm,
  logic: logicForm,
  job: jobForm,
  chain: chainForm,
  wait: waitForm,
  script: scriptForm,
  call: callForm,
  'qlik-reload': qlikReloadForm,
};

export const stepKinds = Object.values<FormFor<Step>>(stepForms).flatMap<StepKind>((form) => form.variants ?? form);

export const stepKind = (step: Step): StepKind =>
  step.type === 'wait' ? waits[getWaitKind(step) ?? 'delay'] : stepForms[step.type];

/** The name of a step's kind. A definition that is being typed may have a type that does not exist. */
export const stepLabel = (step: Step) =>
  Object.hasOwn(stepForms, step.type) ? stepKind(step).label : humanize(String(step.type));

/** Returns the line under the step's name on its card. */
export function stepSubtitle(step: Step): string {
  const form: FormFor<Step> = stepForms[step.type];
  const detail = form.summary(step, (inner) => stepKind(inner).label) || step.description;
  const { label } = stepKind(step);
  return detail ? `${label.replace(/^Wait for an? (.)/, (_, first) => first.toUpperCase())} · ${detail}` : label;
}
