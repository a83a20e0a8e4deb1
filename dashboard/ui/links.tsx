import { Link } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { messageText } from './text/form-words.ts';
import { shortId } from './text/labels.ts';
import { Time } from './time.tsx';

interface Props {
  name: string;
  className?: string;
  children?: ReactNode;
}

export const JobLink = ({ name, className, children = name }: Props) => (
  <Link to="/jobs/$name" params={{ name }} className={className}>
    {children}
  </Link>
);

export const CanvasLink = ({
  name,
  className,
  run,
  step,
  children = name,
}: Props & { run?: string; step?: string }) => (
  <Link to="/workflows/$name" params={{ name }} search={{ run, step }} className={className}>
    {children}
  </Link>
);

export const ProjectLink = ({ name, className, lens, children = name }: Props & { lens?: string }) => (
  <Link to="/projects/$name" params={{ name }} search={{ lens }} className={className}>
    {children}
  </Link>
);

export const DatasetLink = ({ name, className, version, children = name }: Props & { version?: number }) => (
  <Link to="/library/$name" params={{ name }} search={{ version: version?.toString() }} className={className}>
    {children}
  </Link>
);

export const RunLink = ({ id, className, children }: Omit<Props, 'name'> & { id: string }) => (
  <Link to="/runs/$id" params={{ id }} className={className}>
    {children ?? <span className="mono">{shortId(id)}</span>}
  </Link>
);

// Quoted text is matched so that a time or an id inside it, which is the user's own value, stays as it is.
const quoteInstantOrRunId = /"[^"]*"|(\b\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?Z)|(?<=\brun )([\da-z-]{20,})/g;

/** Renders a message from the server in the forms' words, with its times in local time and its run ids as links. */
export function ServerMessage({ text: message }: { text: string }) {
  const text = messageText(message);
  const parts: ReactNode[] = [];
  let end = 0;
  for (const { 0: whole, 1: instant, 2: runId, index } of text.matchAll(quoteInstantOrRunId)) {
    if (!runId && Number.isNaN(Date.parse(instant ?? ''))) continue;
    parts.push(
      text.slice(end, index),
      runId ? <RunLink key={index} id={runId} /> : <Time key={index} at={instant} exact />,
    );
    end = index + whole.length;
  }
  return [...parts, text.slice(end)];
}
