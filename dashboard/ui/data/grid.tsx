// biome-ignore-all lint/a11y/useSemanticElements: table elements cannot be placed freely
// biome-ignore-all lint/a11y/useFocusableInteractive: the rows of a table are not controls

import { useQueries } from '@tanstack/react-query';
import { useVirtualizer, type VirtualItem } from '@tanstack/react-virtual';
import { memo, type ReactNode, useEffect, useLayoutEffect, useRef, useState, useSyncExternalStore } from 'react';
import { flushSync } from 'react-dom';
import type { JsonCell } from '../../../core/columns/cell.ts';
import type { Field, Schema } from '../../../core/columns/column.ts';
import type { DatasetView } from '../../../core/model/dataset.ts';
import { api } from '../../api/client.ts';
import { neverStale } from '../../api/queries.ts';
import type { Rows } from '../../api/response-types.ts';
import { LoadError } from '../feedback.tsx';
import { Scroller } from '../page.tsx';
import { formatCount } from '../text/numbers.ts';
import { alignmentClass, Cell, ColumnName, cellText } from './cells.tsx';
import { maxScrollHeight, positionAfterScroll, scrollTopForOffset } from './scroll-scaling.ts';

const rowHeight = 30;
const overscanRows = 12;
const characterWidth = 8.6;
/** Each fetch waits this long, so that dragging the scroll bar does not request every page on the way. */
const fetchDelayMs = 50;

/** Rows that are fetched a page at a time. */
export interface RowSource {
  name: string;
  columns: Schema;
  rowCount: number;
  /** The query key that identifies these rows in the cache. */
  key: unknown[];
  fetch(offset: number, limit: number, signal: AbortSignal): Promise<Rows>;
}

export const datasetRowSource = ({ name, version, contentHash, columns, rowCount }: DatasetView): RowSource => ({
  ...{ name, columns, rowCount },
  key: [name, version, contentHash],
  fetch: (offset, limit, signal) =>
    api.call('GET /datasets/{name}/rows', { name, query: { version, offset, limit }, signal }),
});

export function pageQuery({ key, columns, fetch }: RowSource, page: number) {
  const limit = Math.max(20, Math.min(500, Math.floor(10_000 / columns.length)));
  return {
    ...neverStale,
    limit,
    queryKey: ['rows', ...key, page],
    gcTime: 30_000,
    async queryFn({ signal }: { signal: AbortSignal }) {
      if (page > 0) await new Promise((resolve) => setTimeout(resolve, fetchDelayMs));
      return (await fetch(page * limit, limit, signal)).rows;
    },
  };
}

function useRows(source: RowSource, firstRows: JsonCell[][], first: number, last: number) {
  const { limit } = pageQuery(source, 0);
  const firstPage = Math.floor(Math.max(0, first - limit / 2) / limit);
  const lastPage = Math.floor(Math.min(source.rowCount - 1, last + limit / 2) / limit);
  const pages = useQueries({
    queries: Array.from({ length: lastPage - firstPage + 1 }, (_, at) => ({
      ...pageQuery(source, firstPage + at),
      enabled: firstRows.length < source.rowCount && (firstPage + at > 0 || last + overscanRows >= firstRows.length),
    })),
  });
  return {
    rowAt: (row: number) => firstRows[row] ?? pages[Math.floor(row / limit) - firstPage]?.data?.[row % limit],
    failed: pages.find(({ error }) => error),
  };
}

/** Number columns get room for more digits than the first rows have, because a truncated number is misleading. */
function columnWidth(field: Field, cells: (JsonCell | undefined)[]): number {
  const longest = Math.max(4, ...cells.map((cell) => cellText(cell, field).length));
  const characters = Math.max(field.name.length + 3, alignmentClass(field) ? longest + 4 : longest);
  return Math.min(380, 28 + Math.ceil(characters * characterWidth));
}

function onResize(listener: () => void) {
  addEventListener('resize', listener);
  return () => removeEventListener('resize', listener);
}
const useWindowHeight = () => useSyncExternalStore(onResize, () => innerHeight);

interface RowProps {
  row: number;
  top: number;
  cells: JsonCell[] | undefined;
  columns: Schema;
  visibleColumns: VirtualItem[];
  highlighted?: string[];
  isMarked: boolean;
}

const Row = memo(({ row, top, cells, columns, visibleColumns, highlighted, isMarked }: RowProps) => (
  <div
    role="row"
    aria-rowindex={row + 2}
    className={isMarked ? 'marked' : undefined}
    style={{ top, height: rowHeight }}
  >
    {visibleColumns.map(({ index, start, size }) => {
      const field = columns[index]!;
      return (
        <div
          key={index}
          role="cell"
          aria-colindex={index + 1}
          className={alignmentClass(field)}
          data-highlight={highlighted?.includes(field.name) || undefined}
          style={{ left: start, width: size }}
          title={cellText(cells?.[index], field)}
        >
          <Cell cell={cells?.[index]} field={field} />
        </div>
      );
    })}
  </div>
));

interface Props {
  source: RowSource;
  /** The first page of rows, from which the column widths are estimated. */
  firstRows: JsonCell[][];
  /** A zero-based row to scroll to. Passing a new object scrolls again, even to the same row. */
  target?: { row: number };
  /** A custom column header, instead of just the name. */
  head?: { height: number; minWidth: number; show(field: Field, at: number): ReactNode };
  /** The names of columns to highlight. The first of them is scrolled into view. */
  highlighted?: string[];
}

/** A virtualised table for any number of rows. It renders only the visible cells, and fetches rows page by page. */
export function Grid({ source, firstRows, target, head, highlighted }: Props) {
  const { columns, rowCount } = source;
  const headHeight = head?.height ?? rowHeight;
  const scroller = useRef<HTMLElement>(null);
  const [position, setPosition] = useState({ scrollTop: 0, shift: 0 });
  const numberWidth = 30 + formatCount(rowCount).length * 7;
  const columnVirtualizer = useVirtualizer({
    horizontal: true,
    count: columns.length,
    getScrollElement: () => scroller.current,
    estimateSize: (at) =>
      Math.max(
        head?.minWidth ?? 0,
        columnWidth(
          columns[at]!,
          firstRows.map((row) => row[at]),
        ),
      ),
    paddingStart: numberWidth,
    scrollPaddingStart: numberWidth,
    overscan: 3,
  });
  // biome-ignore lint/correctness/useExhaustiveDependencies: the widths come from the rows
  useLayoutEffect(() => columnVirtualizer.measure(), [columnVirtualizer, columns, firstRows]);
  const firstHighlighted = columns.findIndex(({ name }) => highlighted?.includes(name));
  useEffect(() => {
    if (firstHighlighted >= 0) columnVirtualizer.scrollToIndex(firstHighlighted);
  }, [columnVirtualizer, firstHighlighted]);
  const contentHeight = headHeight + rowCount * rowHeight;
  const height = Math.min(contentHeight, maxScrollHeight);
  const ranges = () => ({
    bar: height - scroller.current!.clientHeight,
    content: contentHeight - scroller.current!.clientHeight,
  });

  /** Scrolls to a pixel offset in the full, unscaled content. */
  function goTo(offset: number) {
    const within = Math.max(0, Math.min(offset, ranges().content));
    scroller.current!.scrollTop = scrollTopForOffset(within, ranges());
    const { scrollTop } = scroller.current!;
    setPosition({ scrollTop, shift: Math.round(within - scrollTop) });
  }
  // biome-ignore lint/correctness/useExhaustiveDependencies: only a new target moves the grid
  useLayoutEffect(() => target && goTo(target.row * rowHeight), [target]);

  const viewHeight = useWindowHeight();
  const offset = position.scrollTop + position.shift;
  const first = Math.max(0, Math.min(rowCount, Math.floor(offset / rowHeight)) - overscanRows);
  const last = Math.min(rowCount - 1, Math.ceil((offset + viewHeight) / rowHeight) + overscanRows / 2);
  const { rowAt, failed } = useRows(source, firstRows, first, last);
  const rows = Array.from({ length: last - first + 1 }, (_, at) => first + at);
  const rowTop = (row: number) => headHeight + row * rowHeight - position.shift;
  const visibleColumns = columnVirtualizer.getVirtualItems();
  return (
    <>
      {failed && <LoadError error={failed.error!} retry={() => failed.refetch()} />}
      <Scroller
        ref={scroller}
        label="Rows"
        className="grid"
        onScroll={({ currentTarget: { scrollTop } }) =>
          flushSync(() => setPosition((before) => positionAfterScroll(scrollTop, before, ranges())))
        }
        onScrollEnd={() =>
          height < contentHeight &&
          Math.abs(scrollTopForOffset(offset, ranges()) - position.scrollTop) > 1 &&
          goTo(offset)
        }
      >
        <div
          role="table"
          aria-label={source.name}
          aria-rowcount={rowCount + 1}
          aria-colcount={columns.length}
          style={{ width: columnVirtualizer.getTotalSize(), height }}
        >
          <div role="row" aria-rowindex={1} className="grid-head" style={{ height: headHeight }}>
            <div className="gutter" style={{ width: numberWidth }} aria-hidden="true" />
            {visibleColumns.map(({ index, start, size }) => (
              <div
                key={index}
                role="columnheader"
                aria-colindex={index + 1}
                className={head ? 'custom-head' : alignmentClass(columns[index]!)}
                data-highlight={highlighted?.includes(columns[index]!.name) || undefined}
                style={{ left: start, width: size }}
              >
                {head ? head.show(columns[index]!, index) : <ColumnName field={columns[index]!} />}
              </div>
            ))}
          </div>
          {/* All row numbers share one sticky element, because each sticky element gets its own compositing layer. */}
          <div className="gutter" style={{ width: numberWidth, height: height - headHeight }} aria-hidden="true">
            {rows.map((row) => (
              <span key={row} style={{ top: rowTop(row) - headHeight }}>
                {formatCount(row + 1)}
              </span>
            ))}
          </div>
          {rows.map((row) => (
            <Row
              key={row}
              {...{ row, columns, visibleColumns, highlighted }}
              top={rowTop(row)}
              cells={rowAt(row)}
              isMarked={row === target?.row}
            />
          ))}
        </div>
      </Scroller>
    </>
  );
}
