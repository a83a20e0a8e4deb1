import { quoteName } from '../../../../core/expression/tree.ts';
import { stringsIn } from '../../../../core/json.ts';
import type { Step, Steps } from '../../../../core/model/step.ts';
import { ruleForStep } from '../../../../core/workflow/step-rules.ts';
import type { Path } from '../../../api/errors.ts';
import { isLoop, mapSteps } from './step-tree.ts';

function mapTextAt(value: unknown, [key, ...rest]: Path, change: (text: string) => string): unknown {
  if (key === undefined) return typeof value === 'string' ? change(value) : value;
  const old = (value as Record<string | number, unknown>)[key];
  const inner = mapTextAt(old, rest, change);
  if (inner === old) return value;
  return Array.isArray(value) ? value.with(key as number, inner) : { ...(value as object), [key]: inner };
}

const quotedText = /'[^']*'|"[^"]*"/.source;
const member = /(?<![\p{L}\p{N}_.])((?:steps|callbacks)\s*\.\s*)(?:\[([^\]]*)\]|([\p{L}_][\p{L}\p{M}\p{N}_]*))/u.source;
const quoteOrMember = new RegExp(`${quotedText}|${member}`, 'gu');
const placeholder = new RegExp(`(?<!\\$)\\$\\{(?:${quotedText}|[^'"}])*\\}`, 'g');

const tagComparison = new RegExp(
  `${quotedText}|${member}(\\s*\\.\\s*tag\\s*(?:==?|<>|!=)\\s*)((?:'[^']*')+|"[^"]*")`,
  'gu',
);
const quoteText = (text: string) => `'${text.replaceAll("'", "''")}'`;

/** Renames a step in `steps.NAME` and `callbacks.NAME` expressions. */
export const renameInExpressions = (steps: Steps, old: string, name: string) =>
  rewriteReadersOf(steps, old, (text) =>
    text.replace(quoteOrMember, (whole, start, bracketed, plain) =>
      (bracketed ?? plain) === old ? start + quoteName(name) : whole,
    ),
  );

/** Renames a branch's case in comparisons such as `steps.route.tag = 'Large'`. */
export const renameTagInExpressions = (steps: Steps, branch: string, old: string, tag: string) =>
  rewriteReadersOf(steps, branch, (text) =>
    text.replace(tagComparison, (whole, _start, bracketed, plain, _operator, literal) =>
      (bracketed ?? plain) === branch && [quoteText(old), `"${old}"`].includes(literal)
        ? whole.slice(0, -literal.length) + quoteText(tag)
        : whole,
    ),
  );

/** Rewrites each formula that can read the step `name`, which leaves out the loops that have a step of that name. */
function rewriteReadersOf(steps: Steps, name: string, inFormula: (text: string) => string): Steps {
  const inTemplate = (text: string) => text.replace(placeholder, inFormula);
  function inStep(step: Step): Step {
    let own = step;
    function rewrite(path: Path, text: unknown, change = inFormula) {
      if (typeof text === 'string') own = mapTextAt(own, path, change) as Step;
      return 'any' as const;
    }
    ruleForStep(step).expressions(step, {
      isNested: false,
      isInChain: false,
      template(path, value) {
        for (const [inner, text] of stringsIn(value, path)) rewrite(inner, text, inTemplate);
      },
      condition: (path, formula) => rewrite(path, formula),
      rowCondition: (path, formula) => rewrite(path, formula),
      value: (path, formula) => rewrite(path, formula),
      define() {},
      issue() {},
    });
    if (own.type === 'chain') return { ...own, task: inStep(own.task) };
    return isLoop(own) && !Object.hasOwn(own.steps, name) ? { ...own, steps: mapSteps(own.steps, inStep) } : own;
  }
  return mapSteps(steps, inStep);
}
