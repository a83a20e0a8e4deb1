import type { z } from 'zod';
import { accessAnswers } from './answers/access.ts';
import { connectionAnswers } from './answers/connections.ts';
import { datasetAnswers } from './answers/datasets.ts';
import { jobAnswers } from './answers/jobs.ts';
import { projectAnswers } from './answers/projects.ts';
import { runAnswers } from './answers/runs.ts';
import { workspaceAnswers } from './answers/workspace.ts';

/**
 * What the API gives. The compiler holds each handler to its answer's type, and a test holds real answers to the
 * schemas. The Worker and the portal import only types from here, so these cost nothing at run time.
 */
export const answers = {
  ...jobAnswers,
  ...runAnswers,
  ...datasetAnswers,
  ...projectAnswers,
  ...connectionAnswers,
  ...workspaceAnswers,
  ...accessAnswers,
};

export type AnswerName = keyof typeof answers;
export type Answer<Name extends AnswerName> = z.output<(typeof answers)[Name]>;
