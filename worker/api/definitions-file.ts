import type { CheckedFile } from '../../core/api/routes/workspace.ts';
import { Fault, invalidDefinition, type ValidationIssue } from '../../core/fault.ts';
import type { StagedFile } from '../../core/model/dataset.ts';
import type { DefinitionsFile } from '../../core/model/definitions-file.ts';
import { importRules } from '../../core/model/load-rules.ts';
import { parseOptions } from '../../core/model/parse-options.ts';
import { filePath } from '../connectors/file-path.ts';
import { joinedEmails } from '../directory/memberships.ts';
import { runBackgroundTask } from '../tasks/background-task.ts';
import type { Trial } from '../tasks/upload.ts';
import { sealConnection } from './connections.ts';
import type { ApiContext } from './context.ts';
import type { Handlers, Input } from './handlers.ts';
import { issueView } from './problem.ts';
import { acceptedRunResponse, launchOrigin } from './runs.ts';
import { openUpload } from './uploads.ts';

type FileTest = Input<'POST /tenant/definitions/test'>['body'];
type Dataset = NonNullable<DefinitionsFile['datasets']>[string];

const findIssues = async (c: ApiContext, file: CheckedFile): Promise<ValidationIssue[]> =>
  c.var.tenant.definitions.dryRun(file, await joinedEmails(c.env, c.var.tenant.id)).catch((error) => {
    if (error instanceof Fault && error.code === 'dry-run') return error.details.issues!;
    throw error;
  });

/** Maps a section's entries one at a time. An entry's error becomes a validation issue at its place in the file. */
async function mapSection<Entry, Result>(
  section: string,
  entries: (readonly [string, Entry])[],
  map: (name: string, entry: Entry) => Promise<Result>,
): Promise<Record<string, Result>> {
  const results: [string, Result][] = [];
  for (const [name, entry] of entries) {
    try {
      results.push([name, await map(name, entry)]);
    } catch (error) {
      const { status = 422, issues = undefined } = error instanceof Fault ? error.details : { status: 500 };
      if (status !== 422 && status !== 404) throw error;
      const found = issues ?? [{ path: [], message: (error as Fault).message }];
      throw invalidDefinition(found.map((issue) => ({ ...issue, path: [section, name, ...issue.path] })));
    }
  }
  return Object.fromEntries(results);
}

async function dryRunUpload(c: ApiContext, dataset: string, options: Dataset, file: StagedFile) {
  const [parse, rules] = [parseOptions.strip().parse(options), importRules.strip().parse(options)];
  const work = { kind: 'upload', dataset, file, parse, rules, settings: {}, isTrial: true } as const;
  return (await runBackgroundTask(c.var.tenant, work)).result as unknown as Trial;
}

async function startFileTestRun(c: ApiContext, { job, definitions, files = {}, ...launch }: FileTest) {
  async function stagedFile(local: string) {
    if (!Object.hasOwn(files, local)) throw new Fault('no-upload', `"files" has no upload for "${local}".`);
    return openUpload(c, files[local]!.upload).assemble(files[local]!.size);
  }
  const { datasets = {}, jobs = {}, serviceAccounts, calendars, environments, projects, timeZone } = definitions;
  const withFiles = Object.entries(datasets).filter(([, { file }]) => file !== undefined);
  const checks = await mapSection('datasets', withFiles, async (name, options) =>
    dryRunUpload(c, name, options, await stagedFile(options.file!)),
  );
  const incoming = Object.entries(checks).map(([name, { columns, blankColumns }]) => [name, { columns, blankColumns }]);
  const issues = await findIssues(c, { ...definitions, incoming: Object.fromEntries(incoming) });
  if (issues.length > 0) throw invalidDefinition(issues);

  const deliveries = Object.entries(definitions.inbox ?? {}).map(([path, local]) => [filePath(path), local] as const);
  const inbox = await mapSection('inbox', deliveries, (_, local) => stagedFile(local));
  const connections = await mapSection('connections', Object.entries(definitions.connections ?? {}), (name, entry) =>
    sealConnection(c, name, entry),
  );
  const sections = { connections, serviceAccounts, calendars, environments, projects, inbox };
  const versions = Object.values(checks).flatMap(({ version }) => version ?? []);
  const file = { sections, jobs, versions, timeZone };
  return acceptedRunResponse(
    c,
    await c.var.tenant.runs.testFile(job, { kind: 'test', ...launch }, launchOrigin(c), file),
  );
}

/** These routes check or test a definitions file without saving any of it. */
export const definitionsFileHandlers = {
  async 'POST /tenant/definitions/check'(c, { body }) {
    const issues = await findIssues(c, body);
    return { valid: issues.length === 0, errors: issues.map(issueView) };
  },
  'POST /tenant/definitions/test': (c, { body }) => startFileTestRun(c, body),
} satisfies Handlers;
