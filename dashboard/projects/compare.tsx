import { type ComponentProps, lazy } from 'react';
import { showDialog } from '../ui/dialog.tsx';

const DifferencesDialog = lazy(() => import('./differences.tsx'));

export const compare = (props: ComponentProps<typeof DifferencesDialog>) =>
  showDialog(<DifferencesDialog {...props} />);
