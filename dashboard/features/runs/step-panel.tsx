import { Database, FileOutput, Sparkles } from 'lucide-react';
import type { RunView } from '../../../core/api/responses/runs.ts';
import { describeReport } from '../../../core/recipe/step-report.ts';
import { flattenSteps, type LabelledStep } from '../../../core/workflow/view.ts';
import { download } from '../../api/downloads.ts';
import { Code } from '../../ui/code.tsx';
import { DownloadButton } from '../../ui/download-button.tsx';
import { DatasetLink, ProjectLink, RunLink, ServerMessage } from '../../ui/links.tsx';
import { Card, Facts } from '../../ui/page.tsx';
import { StateBadge } from '../../ui/state.tsx';
import { humanize } from '../../ui/text/labels.ts';
import { formatCount, pluralize } from '../../ui/text/numbers.ts';
import { Elapsed, Time } from '../../ui/time.tsx';
import { ChainTasks } from './chain-tasks.tsx';
import { displayState, omitsIterations, stepResult } from './results.ts';

/** Shows one step of a run. `label` is the step's path, such as `each[3]/load`, and `view` is its state and result. */
export function StepPanel({ step: { label, view } }: { step: LabelledStep }) {
  const { counts = {}, messages = [], reports = [], runId, tag, iterations, callbackUrl } = stepResult(view);
  const { approved, decidedBy, comment } = stepResult(view);
  const notes = reports.flatMap((report) =>
    Object.values(describeReport(report))
      .flat()
      .map((note) => `Step ${report.step + 1} (${report.type}): ${note}`),
  );
  const rowCounts = Object.entries<number>(counts).filter(
    ([name, rows]) => rows > 0 || name === 'read' || name === 'loaded',
  );
  return (
    <Card title={label} aside={<StateBadge state={displayState(view)} reason={view.reason} />} padded>
      {view.message && (
        <p className="message">
          <ServerMessage text={view.message} />
        </p>
      )}
      {view.state === 'pending' && <p className="muted">It starts when the steps before it have ended.</p>}
      {view.startedAt && (
        <Facts
          facts={[
            ['Started', <Time key="started" at={view.startedAt} exact />],
            ['Duration', <Elapsed key="duration" span={view} />],
            ...rowCounts.map(([name, rows]): [string, string] => [humanize(name), pluralize(rows, 'row')]),
            ['Approved by', approved && decidedBy],
            ['Comment', approved && comment],
            ['Branch taken', tag],
            ['Iterations', iterations !== undefined && formatCount(iterations)],
            ['Child run', runId && <RunLink id={runId} />],
          ]}
        />
      )}
      {[...new Set([...messages, ...notes])].map((note) => (
        <p key={note} className="muted message">
          <ServerMessage text={note} />
        </p>
      ))}
      {omitsIterations(view) && (
        <p className="muted">Iterations that ended without an error are left out of this page, except for the last.</p>
      )}
      {view.tasks && <ChainTasks tasks={view.tasks} />}
      {callbackUrl && view.state === 'waiting' && <Code label="the callback URL" text={callbackUrl} />}
      {view.result && (
        <details className="collapsible">
          <summary>The step's result as JSON</summary>
          <Code label="the result" text={JSON.stringify(view.result, null, 2)} />
        </details>
      )}
    </Card>
  );
}

/** Lists the dataset versions and exports that the run produced. */
export function Outputs({ runId, steps }: { runId: string; steps: LabelledStep[] }) {
  const save = (step: string, path: string) =>
    download(
      'GET /runs/{id}/exports/{path}',
      { id: runId, path: path.replace(/^\/+/, ''), query: { step } },
      path.split('/').at(-1)!,
    );
  const isPartial = steps.some(
    ({ view }) =>
      omitsIterations(view) &&
      view.iterations!.some((each) => flattenSteps(each.steps).some((inner) => stepResult(inner.view).versions)),
  );
  const items = steps.flatMap(({ label, view }) => {
    const { versions = [], lenses, project, exports = [] } = stepResult(view);
    return [
      ...versions.map(({ dataset, version, rowCount }) => {
        // A lens is a named output of a project. The dataset that it publishes is called an AnswerSet.
        const lens = lenses?.find((each) => each.dataset === dataset)?.lens;
        return (
          <li key={`${dataset}/${version}`}>
            {lens ? <Sparkles /> : <Database />}
            <div className="grow">
              <b>{dataset}</b>{' '}
              <span className="muted">
                v{version} · {pluralize(rowCount, 'row')}
              </span>
              <p className="row">
                <DatasetLink name={dataset} version={version}>
                  {lens ? 'View AnswerSet' : 'View dataset'}
                </DatasetLink>
                {lens && project && (
                  <ProjectLink name={project} lens={lens}>
                    View lens
                  </ProjectLink>
                )}
              </p>
            </div>
          </li>
        );
      }),
      ...exports.map(({ connection, path, table, rowCount = 0, superseded }) => (
        <li key={`${label}/${connection}/${path ?? table}`}>
          <FileOutput />
          <div className="grow">
            <b>{path ?? table}</b>
            <p className="muted">
              {superseded
                ? `Not exported, because ${connection} already had newer rows`
                : `${pluralize(rowCount, 'row')} exported to ${connection}`}
            </p>
          </div>
          {connection === 'exports' && path && (
            <DownloadButton tone="quiet" label={`Download ${path}`} onDownload={() => save(label, path)} />
          )}
        </li>
      )),
    ];
  });
  return (
    items.length > 0 && (
      <Card title="Outputs" note={isPartial ? 'Without earlier iterations' : undefined}>
        <ul className="items outputs">{items}</ul>
      </Card>
    )
  );
}

export function Variables({ run: { variables } }: { run: RunView }) {
  const facts = Object.entries(variables).map(([name, value]): [string, React.ReactNode] => [
    name,
    <code key={name}>{JSON.stringify(value).slice(0, 2000)}</code>,
  ]);
  return (
    facts.length > 0 && (
      <Card title="Variables" padded>
        <Facts facts={facts} />
      </Card>
    )
  );
}
