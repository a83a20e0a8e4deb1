import { Merge } from 'lucide-react';
import { useState } from 'react';
import type { Cluster, Clustering } from '../../../../core/matching/clusters.ts';
import { Button } from '../../../ui/button.tsx';
import { closeDialog, Dialog, showDialog } from '../../../ui/dialog.tsx';
import { Empty, Loaded, Notice } from '../../../ui/feedback.tsx';
import { Collapsible, Fields, labelOptions, type Options, Select } from '../../../ui/forms/fields.tsx';
import { useField } from '../../../ui/forms/form-state.tsx';
import { RecordField } from '../../../ui/schema-form/collection-fields.tsx';
import type { WidgetProps } from '../../../ui/schema-form/overrides.ts';
import { formatCount, pluralize } from '../../../ui/text/numbers.ts';
import { type PreviewPoint, useClusters, withSteps } from '../model/preview.ts';
import { useStep } from './step-context.ts';

type Merges = Record<string, string>;
interface ClusterChoice {
  isApproved?: boolean;
  /** The value that replaces the others in the cluster. */
  to?: string;
  /** Values that the user has excluded from the merge. */
  excluded?: string[];
}

const methods = labelOptions({
  fingerprint: 'The same words',
  ngram: 'The same letters',
  phonetic: 'The same sound',
  'edit-distance': 'A few letters apart',
});
const similarities: Options<number> = [0.9, 0.8, 0.7, 0.6].map((share) => [share, `${share * 100}%`]);
const maxProposed = 100;
const isBlank = (text: string) => text.trim() === '';

interface ClusterRowProps {
  cluster: Cluster;
  choice: ClusterChoice;
  onChoice(choice: ClusterChoice): void;
}

function ClusterRow({ cluster: { value, values }, choice, onChoice }: ClusterRowProps) {
  const { isApproved = false, to = value, excluded = [] } = choice;
  const toggled = (each: string) =>
    excluded.includes(each) ? excluded.filter((other) => other !== each) : [...excluded, each];
  return (
    <li>
      <input
        type="checkbox"
        aria-label={`Merge ${value}`}
        checked={isApproved}
        onChange={({ target }) => onChoice({ ...choice, isApproved: target.checked })}
      />
      <div className="row">
        {values.map((each) => (
          <button
            key={each.value}
            type="button"
            className="chip"
            aria-pressed={!excluded.includes(each.value)}
            onClick={() => onChoice({ ...choice, excluded: toggled(each.value) })}
          >
            <span className="clip exact-text">{each.value}</span>{' '}
            <small className="muted numeric">{formatCount(each.count)}</small>
          </button>
        ))}
      </div>
      <input
        aria-label={`New value for ${value}`}
        value={to}
        maxLength={1000}
        aria-invalid={(isApproved && isBlank(to)) || undefined}
        onChange={({ target }) => onChoice({ ...choice, to: target.value, isApproved: true })}
      />
    </li>
  );
}

interface ReviewDialogProps {
  before: PreviewPoint;
  column: string;
  initial: Merges;
  onChange(merges: Merges): void;
}

/** Proposes clusters of similar values. The list reloads after each merge, so it shows only unmerged clusters. */
function ReviewDialog({ before, column, initial, onChange }: ReviewDialogProps) {
  const [merges, setMerges] = useState(initial);
  const [clustering, setClustering] = useState<Clustering>({ method: 'fingerprint' });
  const [choices, setChoices] = useState(new Map<string, ClusterChoice>());
  const point = withSteps(before, [{ type: 'cluster', column, merges }]);
  const query = useClusters(point, { column, ...clustering, limit: maxProposed });
  const clusters = query.data?.clusters ?? [];
  const approved = clusters.filter(({ value }) => choices.get(value)?.isApproved);
  const lacksValue = approved.some(({ value }) => isBlank(choices.get(value)!.to ?? value));
  const allTicked = approved.length === clusters.length && clusters.length > 0;
  function merge() {
    const next = new Map(Object.entries(merges));
    for (const { value, values } of approved) {
      const { to = value, excluded } = choices.get(value)!;
      // Drops any earlier merge that replaced `to` with another value, since `to` is the value to keep.
      next.delete(to);
      for (const each of values) if (each.value !== to && !excluded?.includes(each.value)) next.set(each.value, to);
    }
    setMerges(Object.fromEntries(next));
    onChange(Object.fromEntries(next));
    setChoices(new Map());
  }
  function compareBy(next: Clustering) {
    setClustering(next);
    setChoices(new Map());
  }
  const footer = (
    <>
      {lacksValue ? (
        <span className="grow field-error" role="alert">
          Type the value that each ticked cluster becomes.
        </span>
      ) : (
        <span className="grow muted">The step has {pluralize(Object.keys(merges).length, 'merge')}.</span>
      )}
      <Button onClick={closeDialog}>{approved.length > 0 ? 'Close without these' : 'Done'}</Button>
      <Button tone="primary" disabled={approved.length === 0 || lacksValue} onClick={merge}>
        Merge {approved.length > 0 ? pluralize(approved.length, 'cluster') : 'the ticked'}
      </Button>
    </>
  );
  return (
    <Dialog
      footer={footer}
      title={`Clusters in ${column}`}
      description="Tick those that are spellings of one thing. Press a value to leave it out."
      size="large"
    >
      <Fields>
        <Select
          label="Group values with"
          options={methods}
          value={clustering.method}
          onChange={(method) => compareBy({ method })}
        />
        {clustering.method === 'edit-distance' && (
          <Select
            label="Minimum similarity"
            options={similarities}
            value={clustering.similarity ?? 0.8}
            onChange={(similarity) => compareBy({ ...clustering, similarity })}
          />
        )}
      </Fields>
      <Loaded query={query}>
        {({ clusterCount, valueCount, sampled, hasMoreValues }) =>
          clusterCount === 0 ? (
            <Empty icon={Merge} title="No clusters are left">
              None of {pluralize(valueCount, 'value')} are alike in this way. Another way may find more.
            </Empty>
          ) : (
            <ul className="card clusters">
              <li className="muted">
                <input
                  type="checkbox"
                  aria-label="Merge all"
                  checked={allTicked}
                  onChange={() =>
                    setChoices(
                      new Map(clusters.map(({ value }) => [value, { ...choices.get(value), isApproved: !allTicked }])),
                    )
                  }
                />
                <span>
                  {clusterCount > clusters.length && `The largest ${clusters.length} of `}
                  {pluralize(clusterCount, 'cluster')} among {hasMoreValues && 'the commonest '}
                  {pluralize(valueCount, 'value')}
                  {sampled && ' of a sample'}
                </span>
                <span>Becomes</span>
              </li>
              {clusters.map((cluster) => (
                <ClusterRow
                  key={cluster.value}
                  cluster={cluster}
                  choice={choices.get(cluster.value) ?? {}}
                  onChoice={(choice) => setChoices(new Map(choices).set(cluster.value, choice))}
                />
              ))}
            </ul>
          )
        }
      </Loaded>
    </Dialog>
  );
}

export function MergesField(props: WidgetProps<'pairs'>) {
  const { value: merges = {}, set } = useField<Merges>(props.at);
  const { step, before, after } = useStep();
  const blanked = Object.keys(merges).filter((from) => !isBlank(from) && isBlank(String(merges[from])));
  const review = () =>
    showDialog(<ReviewDialog before={before} column={String(step.column)} initial={merges} onChange={set} />);
  return (
    <>
      <Button className="beside-field" icon={Merge} disabled={!after || step.muted} onClick={review}>
        Review clusters…
      </Button>
      {blanked.length > 0 && (
        <div className="full">
          <Notice tone="warn">
            {pluralize(blanked.length, 'value')} would become empty text, such as "{blanked[0]}". Give each merge a new
            value.
          </Notice>
        </div>
      )}
      <Collapsible label={pluralize(Object.keys(merges).length, 'merge')}>
        <RecordField {...props} label="" />
      </Collapsible>
    </>
  );
}
