import type { ProjectPreview } from '../../core/model/preview.ts';
import type { Project } from '../../core/model/project.ts';
import { usePreview } from '../api/queries.ts';
import { Sample } from '../library/sample.tsx';
import { counted } from '../text/numbers.ts';
import { Notice, Skeleton } from '../ui/feedback.tsx';
import { Card } from '../ui/page.tsx';

/** The rows after so many of the project's steps. */
export function StepPreview({ project, step }: { project: Project; step: number }) {
  const { data, error } = usePreview<ProjectPreview>(['previews', 'project'], {
    project,
    step,
    limit: 50,
    profile: false,
  });
  if (error)
    return (
      <Notice tone="warn" title="There is no preview">
        {error.message}
      </Notice>
    );
  const size =
    data &&
    `${data.rowCountIsExact ? '' : 'At least '}${counted(data.rowCount, 'row')}${data.sampled ? ', from a sample of the inputs' : ''}`;
  return (
    <Card title={step === 0 ? 'The base' : `After step ${step}`} aside={<span className="muted">{size}</span>}>
      {data ? <Sample label="Preview" columns={data.columns} rows={data.rows} /> : <Skeleton />}
    </Card>
  );
}
