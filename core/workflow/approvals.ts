import { renderTemplate } from '../expression/template.ts';
import { findApprovedVersion, mergeApproved } from './approved-versions.ts';
import { type Cursor, stepLabel, walkSteps } from './cursor.ts';
import { fail, succeed } from './end-step.ts';
import type { GraphEvent } from './protocol.ts';
import type { ApprovedVersions } from './state.ts';
import { rootScope, type Tick } from './tick.ts';
import { readVariable } from './variables.ts';

type DatasetVersion = { dataset: string; version: number };
type Decision = Extract<GraphEvent, { type: 'decision' }>;

/** Identifies a step in its job, such as `each/load`. The path is the same in every iteration of a loop. */
const stepPath = ({ parent, node }: Cursor): string => (parent ? `${stepPath(parent)}/${node.name}` : node.name);

/** Approving a version that this run published also approves the `latest` inputs from which it was made. */
function versionWithInputs(tick: Tick, { dataset, version }: DatasetVersion): ApprovedVersions {
  for (const { node, step } of walkSteps(rootScope(tick))) {
    if (node.step.type !== 'publish') continue;
    const { versions = [], inputs = [] } = (step.result ?? {}) as Partial<Record<string, DatasetVersion[]>>;
    if (!versions.some((each) => each.dataset === dataset && each.version === version)) continue;
    const inputChoices = new Map(Object.entries(node.step.inputs ?? {}));
    const latest = inputs.filter((input) => (inputChoices.get(input.dataset) ?? 'latest') === 'latest');
    return [...latest, { dataset, version }].map((each) => [each.dataset, each.version]);
  }
  return [[dataset, version]];
}

/** Records which version is shown for approval, and returns the message for the approver. */
export function requestApproval(tick: Tick, cursor: Cursor, message = '', dataset?: string): string {
  const { context } = tick;
  const { startedAt: now, timeZone } = context.run;
  const text = renderTemplate(message, 'text', (name) => readVariable(tick, cursor, name, message), { now, timeZone });
  cursor.step.result = {};
  if (dataset !== undefined) {
    const version = findApprovedVersion(cursor.step.approved, dataset) ?? context.latestVersion(dataset)?.version ?? 0;
    const lastApproved = context.lastApproved(stepPath(cursor), dataset) ?? null;
    cursor.step.result = { dataset, version: version || undefined, lastApproved };
    const versions = versionWithInputs(tick, { dataset, version });
    tick.commands.push({ type: 'hold-versions', versions: [...versions, [dataset, lastApproved ?? version]] });
  }
  tick.commands.push({ type: 'approval-requested', label: stepLabel(cursor) });
  return text ? `Waiting for approval: ${text}` : 'Waiting for approval.';
}

export function acceptDecision(tick: Tick, cursor: Cursor, { label, approved, comment, by }: Decision) {
  const { step } = cursor;
  const { dataset, version = 0 } = step.result as Partial<DatasetVersion>;
  step.result = { ...step.result, approved, comment, decidedBy: by };
  const message = `${approved ? 'Approved' : 'Rejected'}${by ? ` by ${by}` : ''}${comment ? `: ${comment}` : '.'}`;
  if (!approved) return fail(tick, cursor, { code: 'rejected', message });
  if (dataset !== undefined) {
    step.approved = mergeApproved(step.approved, versionWithInputs(tick, { dataset, version }));
    if (version > 0) tick.commands.push({ type: 'approved', step: stepPath(cursor), dataset, version });
  }
  // The log records who approved, whatever the job's log level.
  tick.commands.push({ type: 'log', level: 'notice', label, message });
  succeed(tick, cursor);
}
