import type { z } from 'zod';
import type { Json } from '../json.ts';
import type { StepRule, WorkIn } from './step-rule.ts';
import { branchRule } from './steps/branch.ts';
import { breakRule } from './steps/break.ts';
import { callRule } from './steps/call.ts';
import { chainRule } from './steps/chain.ts';
import { expressionRule } from './steps/expression.ts';
import { forEachRule } from './steps/for-each.ts';
import { importRule } from './steps/import.ts';
import { jobRule } from './steps/job.ts';
import { logicRule } from './steps/logic.ts';
import { publishRule } from './steps/publish.ts';
import { qlikReloadRule } from './steps/qlik-reload.ts';
import { scriptRule } from './steps/script.ts';
import { waitRule } from './steps/wait.ts';
import { whileRule } from './steps/while.ts';

/** Every type of workflow step, except for loops and chains, which hold other steps. */
export const leafRules = [
  importRule,
  publishRule,
  branchRule,
  expressionRule,
  logicRule,
  waitRule,
  breakRule,
  jobRule,
  callRule,
  qlikReloadRule,
  scriptRule,
];

const rules = [...leafRules, forEachRule, whileRule, chainRule];

type Rule = (typeof rules)[number];
type AnyStep = z.infer<Rule['definition']>;
type WorkOfRule<Each> = Each extends StepRule<infer _Step, infer _Result, infer Payloads> ? WorkIn<Payloads> : never;

/** The tasks that steps start. */
export type StepWork = WorkOfRule<Rule>;
export type StepResult = z.infer<Rule['result']>;
export type StepTaskResult<Kind extends StepWork['kind']> = z.input<
  Extract<Rule, { tasks: Record<Kind, unknown> }>['result']
>;

/** A rule with its types widened, as the engine sees it. Callers must pass only steps and tasks of the rule's type. */
type AnyRule = StepRule<
  z.ZodType<AnyStep>,
  z.ZodObject<Record<string, z.ZodType<Json>>>,
  Record<StepWork['kind'], StepWork>
>;

const byStepType = new Map(rules.map((rule) => [rule.definition.shape.type.value, rule as AnyRule]));
const byTaskKind = new Map(rules.flatMap((rule) => Object.keys(rule.tasks).map((kind) => [kind, rule as AnyRule])));

export const ruleForStep = (step: AnyStep) => byStepType.get(step.type)!;
export const ruleForTask = (work: { kind: string }) => byTaskKind.get(work.kind);
export const timeoutPolicy = (step: AnyStep) => ruleForStep(step).timeout(step);
