import { CalendarClock, Database, Plug, WandSparkles, Workflow } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Lineage } from '../../../core/api/responses/datasets.ts';
import type { DatasetView } from '../../../core/model/dataset.ts';
import { useGet } from '../../api/queries.ts';
import { Empty, Loaded } from '../../ui/feedback.tsx';
import { Graph, NodeText } from '../../ui/graph.tsx';
import type { GraphEdge } from '../../ui/graph-layout.ts';
import { DatasetLink, JobLink, ProjectLink, RunLink } from '../../ui/links.tsx';
import { Card } from '../../ui/page.tsx';
import { originText } from './origin.ts';

function LineageGraph({ name, lineage: { upstream, downstream, projects } }: { name: string; lineage: Lineage }) {
  const nodes = new Map<string, ReactNode>();
  const edges = new Map<string, GraphEdge>();
  const link = (from: string, to: string) => edges.set(`${from}>${to}`, { from, to });
  function add(id: string, node: ReactNode) {
    nodes.set(id, node);
    return id;
  }
  const dataset = (each: string) =>
    add(
      `dataset/${each}`,
      <DatasetLink name={each} className={`node ${each === name ? 'current' : ''}`}>
        <Database />
        <NodeText name={each} detail="Dataset" />
      </DatasetLink>,
    );
  const projectNode = (each: string) =>
    add(
      `project/${each}`,
      <ProjectLink name={each} className="node">
        <WandSparkles />
        <NodeText name={each} detail="Project" />
      </ProjectLink>,
    );
  for (const { job, step, to, source, project, inputs } of [...upstream, ...downstream]) {
    const jobNode = add(
      `job/${job}/${step}`,
      <JobLink name={job} className="node pill">
        <CalendarClock />
        <NodeText name={job} detail={project ? `Publishes ${project}` : source ? 'Imports' : `The step ${step}`} />
      </JobLink>,
    );
    for (const input of inputs) link(dataset(input), project ? projectNode(project) : jobNode);
    if (project) link(projectNode(project), jobNode);
    link(jobNode, dataset(to));
    if (!source) continue;
    const sourceName = source.path ?? source.table ?? 'A query';
    const origin = (
      <div className="node">
        <Plug />
        <NodeText name={sourceName} detail={source.connection} />
      </div>
    );
    link(add(`source/${source.connection}/${sourceName}`, origin), jobNode);
  }
  for (const project of projects) link(dataset(name), projectNode(project));
  return nodes.size === 0 ? (
    <Empty icon={Workflow} title="No job or project uses this dataset">
      Once one does, this shows where the data comes from and what depends on it.
    </Empty>
  ) : (
    <Graph label="Lineage" ids={[...nodes.keys()]} edges={[...edges.values()]} renderNode={(id) => nodes.get(id)} />
  );
}

export function LineageTab({ dataset }: { dataset: DatasetView }) {
  const { name, version } = dataset;
  return (
    <Loaded query={useGet('GET /datasets/{name}/lineage', { name, query: { version } })}>
      {(lineage) => (
        <>
          <Card>
            <LineageGraph name={name} lineage={lineage} />
          </Card>
          <Card title={`What version ${version} was made from`}>
            <ul className="items">
              {lineage.trace.map(({ origin, runId, ...each }) => (
                <li key={`${each.dataset}/${each.version}`}>
                  <DatasetLink name={each.dataset} version={each.version} className="row-link clip">
                    {each.dataset} <span className="muted">v{each.version}</span>
                  </DatasetLink>
                  <span className="grow clip muted">
                    {origin ? originText({ ...dataset, origin }) : 'No longer kept'}
                  </span>
                  {runId && <RunLink id={runId} className="link" />}
                </li>
              ))}
            </ul>
          </Card>
        </>
      )}
    </Loaded>
  );
}
