import { z } from 'zod';
import { holidayCalendar } from './calendar.ts';
import { connection } from './connection.ts';
import { eventDefinition } from './event.ts';
import { job } from './job.ts';
import { loadRules } from './load-rules.ts';
import { description, name } from './name.ts';
import { parseOptions } from './parse-options.ts';
import { environment } from './preferences.ts';
import { project } from './project.ts';

const localPath = z.string().min(1);

const localDataset = z.strictObject({
  file: localPath,
  description: description.optional(),
  ...loadRules.shape,
  ...parseOptions.shape,
});

const named = <Definition extends z.ZodType>(definition: Definition, summary: string) =>
  z.record(name, definition).optional().describe(summary);

export const definitionsFile = z.strictObject({
  datasets: named(localDataset, 'Local files to upload, relative to this file, each with its parse options.'),
  inbox: z
    .record(z.string(), localPath)
    .optional()
    .describe('Paths in the inbox, each with the local file or folder to put there.'),
  calendars: named(holidayCalendar, 'Holidays and working days, for schedules and deadlines.'),
  environments: named(environment, 'Sets of preferences that jobs and steps share.'),
  connections: named(connection, 'Outside systems to import from, export to, call or notify.'),
  events: named(eventDefinition, 'Files to watch for, which can trigger jobs.'),
  projects: named(project, 'Steps that prepare data.'),
  jobs: named(job, 'Steps to run, and the triggers that start them.'),
});
export type DefinitionsFile = z.infer<typeof definitionsFile>;
