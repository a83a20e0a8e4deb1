import { useQuery } from '@tanstack/react-query';
import { useVirtualizer } from '@tanstack/react-virtual';
import { Download } from 'lucide-react';
import { useEffect, useMemo, useRef, useState } from 'react';
import type { RunView } from '../../../core/api/responses/runs.ts';
import { fetchFile } from '../../api/client.ts';
import { saveFile } from '../../api/downloads.ts';
import { IconButton } from '../../ui/button.tsx';
import { Loaded } from '../../ui/feedback.tsx';
import { Card, Scroller } from '../../ui/page.tsx';
import { includesText } from '../../ui/text/labels.ts';
import { logTime, shortTime } from '../../ui/text/time.ts';

const tones = new Map(Object.entries({ WARNING: 'warn', ERROR: 'bad', CRITICAL: 'bad', NOTICE: 'busy' }));

/** Rewrites the times that the service itself logs for a wait or a limit. Any other may be a value in the user's data. */
const withLocalTimes = (text: string) =>
  text.replace(/(?<=Waiting until |It resets at )\d{4}-\d\d-\d\dT[\d:]{8}\.\d{3}Z/g, (at) =>
    Number.isNaN(Date.parse(at)) ? at : shortTime(at),
  );

/** Splits the log text into entries. The continuation lines of an entry are indented by four spaces. */
const parseLog = (log: string) =>
  [...log.matchAll(/^(\S+) (\S+) +(.*(?:\n {4}.*)*)/gm)].map(([, at, level, text]) => ({
    at: at!,
    level: level!,
    text: withLocalTimes(text!.replaceAll('\n    ', '\n')),
  }));

function Lines({ log, search, isLive }: { log: string; search: string; isLive: boolean }) {
  const entries = useMemo(
    () => parseLog(log).filter(({ level, text }) => includesText(`${level} ${text}`, search)),
    [log, search],
  );
  const box = useRef<HTMLElement>(null);
  const isFollowing = useRef(true);
  const lines = useVirtualizer({
    count: entries.length,
    getScrollElement: () => box.current,
    estimateSize: () => 21,
    overscan: 20,
  });
  const height = lines.getTotalSize();
  useEffect(() => {
    if (isFollowing.current) box.current!.scrollTop = height;
  }, [height]);
  return (
    <Scroller
      ref={box}
      label="Log lines"
      className="log"
      onScroll={({ currentTarget: { scrollTop, clientHeight, scrollHeight } }) => {
        isFollowing.current = scrollHeight - scrollTop - clientHeight < 40;
      }}
    >
      {entries.length === 0 && (
        <p className="muted">
          {search ? 'No line matches.' : isLive ? 'Nothing is logged yet.' : 'Nothing was logged.'}
        </p>
      )}
      <div style={{ height }}>
        {lines.getVirtualItems().map(({ index, start }) => {
          const { at, level, text } = entries[index]!;
          return (
            <div
              key={index}
              ref={lines.measureElement}
              data-index={index}
              className="log-line"
              data-tone={tones.get(level) ?? 'plain'}
              style={{ top: start }}
            >
              <span title={at}>{Number.isNaN(Date.parse(at)) ? at : logTime(at)}</span>
              <span>{level.toLowerCase()}</span>
              <span>{text}</span>
            </div>
          );
        })}
      </div>
    </Scroller>
  );
}

export function RunLog({ run: { id, job, finishedAt } }: { run: RunView }) {
  const [search, setSearch] = useState('');
  const log = useQuery({
    queryKey: ['runs', id, 'log'],
    async queryFn({ client, queryKey, signal }) {
      const loadedText = client.getQueryData<string>(queryKey) ?? '';
      const rest = await fetchFile('GET /runs/{id}/log', { id, query: { offset: loadedText.length }, signal });
      return loadedText + (await rest.text());
    },
  });
  const tools = (
    <>
      <input
        type="search"
        className="log-filter"
        aria-label="Filter the log"
        placeholder="Filter the log"
        value={search}
        onChange={({ target }) => setSearch(target.value)}
      />
      <IconButton
        icon={Download}
        label="Download the log"
        disabled={!log.data}
        onClick={() => saveFile(new Blob([log.data!]), `${job}-${id}.log`)}
      />
    </>
  );
  return (
    <Card title="Log" aside={tools}>
      <Loaded query={log}>{(text) => <Lines log={text} search={search} isLive={!finishedAt} />}</Loaded>
    </Card>
  );
}
