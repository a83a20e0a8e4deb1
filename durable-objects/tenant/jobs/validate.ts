import type { Job } from '../../../core/model/job.ts';
import { triggerSubject } from '../../../core/model/trigger.ts';
import type { IssuesByCheck } from '../../../core/runs/deploy.ts';
import { jobReferences } from '../../../core/runs/references.ts';
import { checkPreferences } from '../../../core/workflow/check-preferences.ts';
import { withManualSources } from '../catalogue/manual-source.ts';
import type { Transaction } from '../store/transaction.ts';
import { checkJob } from './check.ts';
import { describeJobCycle, findJobCycle } from './dependencies.ts';
import { environmentsFor, runPreferenceLayers } from './preferences.ts';

/** Returns every issue that keeps a definition from going live. Nothing is changed. */
export function validateJob(tx: Transaction, name: string, definition: Job): IssuesByCheck {
  const findings = checkJob(tx, name, withManualSources(definition));
  const environments = environmentsFor(definition);
  findings.schemas.push(
    ...checkPreferences(definition.steps, runPreferenceLayers({ job: name }, definition, environments), environments),
  );
  const cycle = findJobCycle(name, [...jobReferences(definition)]);
  if (cycle) {
    const path = definition.triggers?.some(triggerSubject) ? ['triggers'] : ['steps'];
    findings.cycles.push({ path, message: describeJobCycle(cycle) });
  }
  return findings;
}
