import type { RunView } from '../../../core/api/responses/runs.ts';
import type { TestOptions } from '../../../core/model/launch.ts';
import { cutConsequence, describeCut } from '../../../core/runs/cut-inputs.ts';
import { api } from '../../api/client.ts';
import { Button } from '../../ui/button.tsx';
import { Notice } from '../../ui/feedback.tsx';
import { Badge } from '../../ui/state.tsx';
import { useAction } from '../../ui/use-action.ts';

const maxListed = 5;

export const CutBadge = ({ run }: { run: RunView }) => run.cuts && <Badge tone="warn">Cut short</Badge>;

export const testAgain = ({ id }: RunView, body: TestOptions) => api.call('POST /runs/{id}/test-again', { id, body });

/** Says why a test's result may not be that of a real run, and offers a test with the `options` that would show it. */
export function TestNotices({
  run,
  onTestAgain,
}: {
  run: RunView;
  onTestAgain(options: TestOptions): Promise<unknown>;
}) {
  const again = useAction(onTestAgain);
  if (!run.test) return null;
  const { id, revision, version, ...options } = run.test;
  const offer = (label: string, change: TestOptions) =>
    id === run.id &&
    (revision ?? version) && (
      <Button minRole="operator" busy={again.isPending} onClick={() => again.mutate({ ...options, ...change })}>
        {label}
      </Button>
    );
  return (
    <>
      {run.cuts && (
        <Notice
          tone="warn"
          title="This test read only part of its input"
          action={offer('Test with all rows', { recordLimit: undefined, fileLimit: undefined })}
        >
          {run.cuts.slice(0, maxListed).map((cut) => (
            <p key={JSON.stringify(cut)}>
              <b>{cut.job === run.job ? cut.step : `${cut.job}, ${cut.step}`}:</b> {describeCut(cut)}
            </p>
          ))}
          <p>
            {run.cuts.length > maxListed && 'More inputs were cut too. '}
            {cutConsequence}
          </p>
        </Notice>
      )}
      {run.reason === 'schema-changed' && (
        <Notice action={offer('Test with the new columns', { acceptColumns: true })}>
          A test can go on with the new columns. The job accepts them only if you say so when you deploy it.
        </Notice>
      )}
    </>
  );
}
