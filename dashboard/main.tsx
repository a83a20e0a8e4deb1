import '@fontsource-variable/inter/wght.css';
import './styles/base.css';
import './styles/controls.css';
import './styles/overlays.css';
import './styles/shell.css';
import './styles/layout.css';
import './styles/tables.css';
import './styles/inputs.css';
import './styles/forms.css';
import './styles/charts.css';
import './styles/runs.css';
import { QueryClientProvider } from '@tanstack/react-query';
import { RouterProvider } from '@tanstack/react-router';
import { StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import { queryClient } from './api/queries.ts';
import { guardAgainstSecondClicks } from './lib/second-click.ts';
import { router } from './routes/router.tsx';

// Stops zod from trying `new Function`, which violates the content security policy. Must be set before zod loads.
Object.assign(globalThis, { __zod_globalConfig: { jitless: true } });

guardAgainstSecondClicks();

createRoot(document.getElementById('portal')!).render(
  <StrictMode>
    <QueryClientProvider client={queryClient}>
      <RouterProvider router={router} />
    </QueryClientProvider>
  </StrictMode>,
);
