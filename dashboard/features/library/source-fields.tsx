import { CornerLeftUp, File, Folder, FolderOpen, Table2 } from 'lucide-react';
import { useState } from 'react';
import type { ApiResponse } from '../../../core/api/responses.ts';
import type { Source } from '../../../core/model/source.ts';
import { useConnections } from '../../api/connections.ts';
import { usePagedList } from '../../api/queries.ts';
import { Button } from '../../ui/button.tsx';
import { Loaded } from '../../ui/feedback.tsx';
import { Select, TextField, toOptions } from '../../ui/forms/fields.tsx';
import { useField } from '../../ui/forms/form-state.tsx';
import { TemplateText } from '../../ui/forms/template-text.tsx';
import { Scroller } from '../../ui/page.tsx';
import { ShowMore } from '../../ui/table.tsx';
import { formatBytes } from '../../ui/text/numbers.ts';
import { useInboxUpload } from './inbox-upload.tsx';

export type BrowseItem = ApiResponse<'BrowseItem'>;

/** The folder part of a path, up to its first wildcard or placeholder. It is empty or ends in a slash. */
export const fixedFolder = (path: string) => path.replace(/[^/]*([*?[{$].*)?$/, '').replace(/^\/+/, '');

export const parentFolder = (path: string) => path.replace(/[^/]*\/?$/, '');

/** The pattern that matches just this file, whatever characters its name has. */
export const literalPattern = (path: string) => path.replace(/[*?{\\]/g, '\\$&');

const icons = { folder: Folder, schema: Folder, file: File, table: Table2, view: Table2 };

function ConnectionBrowser({ connection, onPick }: { connection: string; onPick(item: BrowseItem): void }) {
  const [folder, setFolder] = useState('');
  const listing = usePagedList('GET /connections/{name}/browse', { name: connection, query: { path: folder } });
  return (
    <Scroller label={`The contents of ${connection}`} className="card browser full">
      {folder && (
        <button type="button" className="menu-item" onClick={() => setFolder(parentFolder(folder))}>
          <CornerLeftUp /> Up from {folder}
        </button>
      )}
      <Loaded query={listing.isPlaceholderData ? { ...listing, data: undefined } : listing}>
        {(items) =>
          items.length === 0 ? (
            <p className="muted">Nothing is here yet.</p>
          ) : (
            items.map((item) => {
              const Icon = icons[item.type];
              return (
                <button
                  key={item.path}
                  type="button"
                  className="menu-item"
                  onClick={() => (Icon === Folder ? setFolder(item.path) : onPick(item))}
                >
                  <Icon />
                  <span className="grow clip">{item.name}</span>
                  {item.size !== undefined && <small className="muted">{formatBytes(item.size)}</small>}
                </button>
              );
            })
          )
        }
      </Loaded>
      {listing.hasNextPage && <ShowMore busy={listing.isFetchingNextPage} onClick={() => listing.fetchNextPage()} />}
    </Scroller>
  );
}

/** Edits `from`, the source of an import. `children` are extra buttons beside Browse. */
export function SourceFields({ children }: { children?: React.ReactNode }) {
  const { value: source, set, errors } = useField<Partial<Source>>('from');
  const { connection = 'inbox', path = '', query, table } = source ?? {};
  const { names, holdsTables } = useConnections('import');
  const [isBrowsing, setBrowsing] = useState(false);
  const isDatabase = holdsTables(connection);
  const upload = useInboxUpload({
    folder: fixedFolder(path),
    onUploaded: (put) => path || set({ connection, path: literalPattern(put) }),
  });
  function pick(item: BrowseItem) {
    set(isDatabase ? { connection, table: item.path } : { connection, path: literalPattern(item.path) });
    setBrowsing(false);
  }
  return (
    <>
      <Select
        label="Connection"
        options={toOptions(names)}
        value={connection}
        error={useField(['from', 'connection']).error}
        onChange={(next) => set({ connection: next })}
      />
      {!isDatabase && (
        <TemplateText
          at={['from', 'path']}
          label="Path"
          required
          wide
          className="mono"
          placeholder="orders/{date}*.csv"
          hint="* matches any name, and {date} a day."
        />
      )}
      {isDatabase && query === undefined && (
        <TextField at={['from', 'table']} label="Table" wide className="mono" placeholder="sales.orders" />
      )}
      {isDatabase && table === undefined && (
        <TemplateText
          at={['from', 'query']}
          label="Or a query"
          className="mono"
          lines={3}
          full
          placeholder="select * from orders"
        />
      )}
      {errors.some(({ keys }) => keys.length === 0) && !(path || table || query) && (
        <p className="field-error full">
          {isDatabase ? 'Give a table or a query.' : 'Give a path, or browse for a file.'}
        </p>
      )}
      <div className="row full">
        <Button icon={FolderOpen} aria-expanded={isBrowsing} onClick={() => setBrowsing(!isBrowsing)}>
          Browse
        </Button>
        {children}
        {connection === 'inbox' && upload.button}
      </div>
      {connection === 'inbox' && upload.question}
      {isBrowsing && <ConnectionBrowser key={connection} connection={connection} onPick={pick} />}
    </>
  );
}
