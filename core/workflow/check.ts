import { checkFormula } from '../expression/formula.ts';
import { instant } from '../expression/scalar.ts';
import { checkTemplate } from '../expression/template.ts';
import type { ExpressionIssue } from '../expression/tree.ts';
import { commonType, recordType, typeOfValue, type ValueType, valueFromJson } from '../expression/value.ts';
import { Fault, type IssuePath, type ValidationIssue } from '../fault.ts';
import { stringsIn } from '../json.ts';
import type { Job } from '../model/job.ts';
import { allSteps, type ChainStep, type Step, type Steps } from '../model/step.ts';
import { anyVariable, type Formula } from '../model/variables.ts';
import { inlineRows, linkChain } from './chain.ts';
import { compileGraph, dependencyOrder, findCycle, resolveInput } from './graph.ts';
import { workflowLimits } from './limits.ts';
import { callbacksType, type Place, responseType, stepsType } from './result-types.ts';
import { ruleForStep, timeoutPolicy } from './step-rules.ts';
import { isParallelLoop } from './variables.ts';

/** The variables that are defined at a point in a job, with their types. Steps share these maps. */
export type VariableTypes = ReadonlyMap<string, ValueType>;

/** Receives the path of each step and expression, with a function that returns the variables which it can read. */
type ScopeListener = (path: IssuePath, variables: () => VariableTypes) => void;

interface CheckContext {
  issues: ValidationIssue[];
  path: IssuePath;
  depth: number;
  /** Where the step that is being checked is, or the loop whose steps are. */
  place?: Place;
  onScope?: ScopeListener;
  /** Set when a stored job is searched for wrong names of results. It receives the first of each step. */
  misreads?: Map<string, string>;
}

const timeoutRequired = 'Only a script, a call and a streaming import can do without a timeout.';
const systemTypes: [string, ValueType][] = [
  ['run', recordType({ id: 'text', job: 'text', trigger: 'text', startedAt: instant, scheduledFor: instant })],
  ['dateRange', recordType({ from: 'date', to: 'date' })],
  ['event', recordType({ path: 'text', paths: typeOfValue(valueFromJson([''])) })],
];

/** Where paths join, each variable gets a type that covers its types on all the paths. */
function mergeTypes(all: VariableTypes[]): VariableTypes {
  const distinct = [...new Set(all)];
  if (distinct.length === 1) return distinct[0]!;
  const merged = new Map<string, ValueType>();
  for (const known of distinct)
    for (const [name, type] of known) merged.set(name, commonType(merged.get(name) ?? type, type));
  return merged;
}

function addIssue(context: CheckContext, path: IssuePath, message: string) {
  context.issues.push({ path: [...context.path, ...path], message });
}

/** The types of `steps` and `callbacks` differ at each step and grow with the job, so they are built only if read. */
function typeAtPlace({ place, misreads }: CheckContext, name: string, text?: string): ValueType | undefined {
  if (name === 'steps') return stepsType(place!, text, misreads !== undefined);
  return name === 'callbacks' ? callbacksType(place!, text) : undefined;
}

const isInChain = (place?: Place): boolean => place !== undefined && (place.isTask ?? isInChain(place.parent));

const placedVariables = ['steps', 'callbacks'];

function reportScope(context: CheckContext, path: IssuePath, known: VariableTypes) {
  context.onScope?.(
    [...context.path, ...path],
    () => new Map([...known, ...placedVariables.map((name) => [name, typeAtPlace(context, name)!] as const)]),
  );
}

/** Checks a step's own expressions, and returns the variables that are defined after them. */
function checkExpressions(context: CheckContext, step: Step, known: VariableTypes): VariableTypes {
  function report(path: IssuePath, issues: ExpressionIssue[]) {
    const at = context.path.join('/');
    for (const { isMissingMember, ...issue } of issues) {
      context.issues.push({ path: [...context.path, ...path], ...issue });
      if (isMissingMember && !context.misreads?.has(at)) context.misreads?.set(at, issue.message);
    }
  }
  function check(path: IssuePath, text: Formula | undefined, seesResponse = false, checker = checkFormula): ValueType {
    const visible = seesResponse ? new Map(known).set('response', responseType) : known;
    reportScope(context, path, visible);
    if (text === undefined) return 'any';
    const typeOf = (name: string) =>
      typeAtPlace(context, name, String(text)) ?? visible.get(name) ?? visible.get(anyVariable);
    const { type, issues } = checker(String(text), typeOf, [...visible.keys(), ...placedVariables]);
    report(path, issues);
    return issues.length > 0 ? 'any' : type;
  }
  ruleForStep(step).expressions(step, {
    isNested: context.depth > 0,
    isInChain: isInChain(context.place),
    issue: (path, message) => addIssue(context, path, message),
    template(path, value, seesResponse) {
      for (const [inner, text] of stringsIn(value, path)) check(inner, text, seesResponse, checkTemplate);
    },
    condition(path, formula, seesResponse) {
      const type = check(path, formula, seesResponse);
      if (type !== 'any' && commonType(type, 'boolean') === 'any')
        addIssue(context, path, 'A condition must be true or false.');
    },
    rowCondition(path, formula) {
      reportScope(context, path, known);
      const { issues } = checkFormula(formula ?? 'true', (name) => typeAtPlace(context, name, formula) ?? 'any');
      report(
        path,
        issues.filter(({ isMissingMember }) => isMissingMember),
      );
    },
    value: (path, formula, isEnabled = true) => check(path, isEnabled ? formula : undefined),
    define(name, type) {
      if (name === anyVariable)
        known = new Map([...[...known.keys(), name].map((each) => [each, type] as const), ...systemTypes]);
      else if (name && known.get(name) !== type) known = new Map(known).set(name, type);
    },
  });
  return known;
}

function checkChain(context: CheckContext, step: ChainStep, known: VariableTypes) {
  if (step.task.after) addIssue(context, ['task', 'after'], "A chain's order comes from its tables.");
  if (step.task.type === 'break') addIssue(context, ['task', 'type'], "A chain's task cannot be a break.");
  const place = { graph: compileGraph({ task: step.task }), position: 0, parent: context.place, isTask: true };
  checkStep({ ...context, place, path: [...context.path, 'task'], depth: context.depth + 1 }, step.task, known);
  const [first, next] = [inlineRows(step, 'first'), inlineRows(step, 'next')];
  try {
    if (first && next) linkChain(step, first, next);
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
    addIssue(context, ['next'], error.message);
  }
}

/** Checks one step and the steps inside it, and returns the variables that are defined after it. */
function checkStep(context: CheckContext, step: Step, before: VariableTypes): VariableTypes {
  if (context.depth > workflowLimits.nesting) {
    addIssue(context, [], `Loops and chains nest at most ${workflowLimits.nesting} deep.`);
    return before;
  }
  reportScope(context, [], before);
  if (step.preferences?.timeout === null && timeoutPolicy(step) === 'required')
    addIssue(context, ['preferences', 'timeout'], timeoutRequired);
  const known = checkExpressions(context, step, before);
  if (step.type === 'chain') checkChain(context, step, known);
  if (!('steps' in step)) return step.type === 'chain' ? before : known;
  const inside = { ...context, path: [...context.path, 'steps'], depth: context.depth + 1 };
  const after = new Map(checkSteps(inside, step.steps, known));
  if (step.type === 'for-each') after.delete(step.variable);
  return isParallelLoop(step) ? before : mergeTypes([before, after]);
}

function checkSteps(context: CheckContext, steps: Steps, known: VariableTypes): VariableTypes {
  const graph = compileGraph(steps);
  const positions = new Map(graph.names.map((name, position) => [name, position]));
  for (const { name, step } of graph.nodes) {
    step.after?.forEach((entry, at) => {
      const input = resolveInput(entry, positions, steps);
      if (typeof input === 'string') addIssue(context, [name, 'after', at], input);
    });
  }
  const cycle = findCycle(graph);
  if (cycle) addIssue(context, [cycle[0]!, 'after'], `The steps form a cycle: ${cycle.join(' → ')}.`);

  const after: VariableTypes[] = [];
  for (const position of dependencyOrder(graph)) {
    const { name, step, inputs } = graph.nodes[position]!;
    const before = inputs.length > 0 ? mergeTypes(inputs.map(({ from }) => after[from]!)) : known;
    const place = { graph, position, parent: context.place };
    after[position] = checkStep({ ...context, place, path: [...context.path, name] }, step, before);
  }
  return mergeTypes([known, ...after.filter(Boolean)]);
}

/**
 * Validates a job's graph and expressions, as far as that is possible without the tenant's data. `onScope` is called
 * with the variables that each step and each expression can read.
 */
export function checkWorkflow(
  { steps, variables = {}, variableTypes = {} }: Job,
  onScope?: ScopeListener,
): ValidationIssue[] {
  if ([...allSteps(steps)].length > workflowLimits.steps) {
    return [{ path: ['steps'], message: `A job has at most ${workflowLimits.steps} steps.` }];
  }
  const known = new Map([
    ...systemTypes,
    ...Object.entries(variables).map(([name, value]) => [name, typeOfValue(valueFromJson(value))] as const),
    ...Object.entries(variableTypes),
  ]);
  const issues: ValidationIssue[] = [];
  checkSteps({ issues, path: ['steps'], depth: 0, onScope }, steps, known);
  return issues;
}

/**
 * Returns why each step, by its path, would read a result that does not exist. The `state` of a step that is not
 * before the reader passes, since it is true at any time and a stored job may poll it.
 */
export function findMisreads(steps: Steps): Map<string, string> {
  const misreads = new Map<string, string>();
  if (/\b(steps|callbacks|response)\b(?!":)/.test(JSON.stringify(steps)))
    checkSteps({ issues: [], path: ['steps'], depth: 0, misreads }, steps, new Map([[anyVariable, 'any']]));
  return misreads;
}
