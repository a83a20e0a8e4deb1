import { RotateCcw } from 'lucide-react';
import type { RunView } from '../../core/api/responses/runs.ts';
import { isFinal } from '../../core/runs/run.ts';
import { Badge, stateTone } from './state.tsx';
import { runStateLabels } from './text/labels.ts';

/** Marks a failure whose work a later run has taken over. */
export const RetriedBadge = ({ retry }: { retry: RunView['retriedBy'] }) =>
  retry && (
    <Badge tone={stateTone(retry.state)}>
      <RotateCcw />
      {isFinal(retry.state) ? `Retried: ${runStateLabels[retry.state]}` : 'Retrying'}
    </Badge>
  );
