import type { LucideIcon } from 'lucide-react';
import type { Step, StepOf } from '../../../core/model/step.ts';
import type { FieldOverride } from '../schema-form/overrides.ts';

export const stepFamilies = { data: 'Data', flow: 'Flow', wait: 'Wait', outside: 'Code and outside work' };

/** An entry in the list of steps that a user can add. */
export interface StepKind<Own extends Step = Step> {
  family: keyof typeof stepFamilies;
  label: string;
  about: string;
  icon: LucideIcon;
  /** The default name of a new step, such as `load`. A number is appended if the name is taken, as in `load2`. */
  stem: string;
  initial: Own;
}

/** The controls in `features/workflows/widgets/widgets.tsx`. */
export type WidgetName =
  | 'expression'
  | 'condition'
  | 'template'
  | 'jsonTemplate'
  | 'rowFilter'
  | 'cases'
  | 'assignments'
  | 'script'
  | 'inline'
  | 'job'
  | 'httpConnection'
  | 'qlikConnection'
  | 'fileConnection'
  | 'database'
  | 'dataset'
  | 'lines'
  | 'yaml'
  | 'calendar'
  | 'method';

/** Widgets are given by name, so that pages which only list the steps do not load the code editors. */
interface StepField extends FieldOverride {
  widget?: WidgetName;
  alternatives?: Record<string, WidgetName>;
}

/** How the portal shows and edits one type of step. See docs/internals/steps.md. */
export interface FormFor<Own extends Step> extends StepKind<Own> {
  /** If set, the list of steps to add shows these entries instead of one for the type. */
  variants?: StepKind<Own>[];
  /** The detail that is shown under the step's name on the canvas. */
  summary(step: Own, labelOf: (step: Step) => string): unknown;
  /** Labels and controls, by field path, that override those in the form that is generated from the step's schema. */
  fields: Record<string, StepField>;
}

export type StepForm<Type extends Step['type']> = FormFor<StepOf<Type>>;
