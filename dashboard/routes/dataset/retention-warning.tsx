import { sameJson } from '../../../core/json.ts';
import { type DatasetView, defaultRetention } from '../../../core/model/dataset.ts';
import { duration, durationMs } from '../../../core/model/duration.ts';
import { useFullList } from '../../api/queries.ts';
import { Notice } from '../../ui/feedback.tsx';
import { useField } from '../../ui/forms/form-state.tsx';
import { pluralize } from '../../ui/text/numbers.ts';

/** Says which versions saving the form's retention would delete. */
export function RetentionWarning({ name, saved }: { name: string; saved: DatasetView['retention'] }) {
  const { value: retention } = useField<DatasetView['retention']>('retention');
  const [latest, ...older] = useFullList('GET /datasets/{name}/versions', { name }).data ?? [];
  if (!latest || sameJson(retention ?? {}, saved ?? {})) return null;
  const lastSurplus = latest.version - (retention?.versions ?? defaultRetention.versions);
  const keptSince = Date.now() - durationMs(duration().safeParse(retention?.age).data ?? defaultRetention.age);
  const doomed = older.filter(({ version, createdAt }) => version <= lastSurplus || Date.parse(createdAt) <= keptSince);
  if (doomed.length === 0) return null;
  const [first, last] = [doomed.at(-1)!.version, doomed[0]!.version];
  return (
    <Notice tone="warn" title={`Saving deletes ${pluralize(doomed.length, 'version')} permanently`}>
      {first === last ? `Version ${first} is` : `Versions ${first} to ${last} are`} past these limits. Only a version
      that a job has pinned, or that was the last to be approved, stays.
    </Notice>
  );
}
