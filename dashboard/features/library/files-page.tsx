import type { UseInfiniteQueryResult } from '@tanstack/react-query';
import { Link } from '@tanstack/react-router';
import { CornerLeftUp, Database, File, Folder, FolderOpen, FolderPlus, Trash2 } from 'lucide-react';
import { api } from '../../api/client.ts';
import { download } from '../../api/downloads.ts';
import { usePagedList } from '../../api/queries.ts';
import { Button } from '../../ui/button.tsx';
import { showDialog } from '../../ui/dialog.tsx';
import { DownloadButton } from '../../ui/download-button.tsx';
import { Empty, Skeleton } from '../../ui/feedback.tsx';
import { useUrlParams } from '../../ui/filters.tsx';
import { confirmDelete } from '../../ui/forms/confirm.tsx';
import { MenuItem, MoreMenu } from '../../ui/menu.tsx';
import { Card, Page, useTabs } from '../../ui/page.tsx';
import { QueryTable } from '../../ui/query-table.tsx';
import { useHasRole, useMe } from '../../ui/roles.tsx';
import { formatBytes } from '../../ui/text/numbers.ts';
import { Time } from '../../ui/time.tsx';
import { ImportDialog } from './add-data.tsx';
import { FolderActions, NewFolderDialog } from './folder-actions.tsx';
import { useInboxUpload } from './inbox-upload.tsx';
import { type BrowseItem, literalPattern, parentFolder } from './source-fields.tsx';

const emptyHints = {
  inbox: 'Jobs can import the files that you or other systems put here. An Event can start a job when one arrives.',
  exports: 'Files appear here when a job exports its results to the built-in connection named "exports".',
};

function FileActions({ connection, file: { name, path } }: { connection: string; file: BrowseItem }) {
  const save = () => download('GET /files/{connection}/{path}', { connection, path }, name);
  const confirmRemoval = () =>
    confirmDelete(name, 'Rows that were already imported from it stay.', () =>
      api.call('DELETE /files/{connection}/{path}', { connection, path }),
    );
  const showImport = () => showDialog(<ImportDialog initial={{ from: { connection, path: literalPattern(path) } }} />);
  return (
    <div className="line">
      <DownloadButton tone="quiet" label={`Download ${name}`} onDownload={save} />
      <MoreMenu minRole="editor" label={`More for ${name}`}>
        <MenuItem label="Add to the library…" icon={Database} onSelect={showImport} />
        <MenuItem label="Delete…" icon={Trash2} danger onSelect={confirmRemoval} />
      </MoreMenu>
    </div>
  );
}

interface ListProps {
  connection: keyof typeof emptyHints;
  folder: string;
}

function FileTable({
  connection,
  query,
}: Pick<ListProps, 'connection'> & { query: UseInfiniteQueryResult<BrowseItem[]> }) {
  const [{ tab }] = useUrlParams();
  return (
    <QueryTable
      query={query}
      empty={
        <Empty icon={FolderOpen} title="No files here">
          {emptyHints[connection]}
        </Empty>
      }
      withoutCard
      label="Files"
      getKey={(item) => item.path}
      columns={[
        {
          head: 'Name',
          className: 'grow',
          cell: (item) => (
            <div className="line with-icon">
              {item.type === 'folder' ? <Folder /> : <File />}
              {item.type === 'folder' ? (
                <Link to="/files" search={{ tab, path: item.path }} className="row-link clip">
                  {item.name}
                </Link>
              ) : (
                <span className="clip">{item.name}</span>
              )}
            </div>
          ),
        },
        { head: 'Size', className: 'number muted', cell: ({ size }) => size !== undefined && formatBytes(size) },
        {
          head: 'Changed',
          className: 'number muted hide-sm',
          cell: ({ modifiedAt }) => modifiedAt && <Time at={modifiedAt} />,
        },
      ]}
      actions={(item) =>
        item.type === 'file' ? (
          <FileActions connection={connection} file={item} />
        ) : (
          <FolderActions connection={connection} folder={item} />
        )
      }
    />
  );
}

function BrowsedFolder({ connection, folder }: ListProps) {
  const query = usePagedList('GET /connections/{name}/browse', { name: connection, query: { path: folder } });
  return <FileTable {...{ connection, query }} />;
}

/** Only editors may browse, so lower roles get all the files under the folder, with their full paths. */
function ListedFiles({ connection, folder }: ListProps) {
  const listed = usePagedList('GET /files/{connection}', { connection, query: { prefix: folder, limit: 1000 } });
  const data = listed.data?.map((item): BrowseItem => ({ type: 'file', name: item.path, ...item }));
  return <FileTable connection={connection} query={{ ...listed, data } as UseInfiniteQueryResult<BrowseItem[]>} />;
}

export default function FilesPage() {
  const [connection, tabs] = useTabs({ inbox: 'Inbox', exports: 'Exports' });
  const [{ tab, path = '' }] = useUrlParams();
  const folder = path.replace(/(?<=[^/])$/, '/');
  const parentLink = folder && (
    <Link to="/files" search={{ tab, path: parentFolder(folder) || undefined }} className="button quiet">
      <CornerLeftUp /> Up
    </Link>
  );
  const upload = useInboxUpload({ folder, primary: true });
  const actions = connection === 'inbox' && (
    <>
      <Button minRole="editor" icon={FolderPlus} onClick={() => showDialog(<NewFolderDialog folder={folder} />)}>
        New folder
      </Button>
      {upload.button}
    </>
  );
  const isRoleLoaded = useMe().data !== undefined;
  const List = useHasRole('editor') ? BrowsedFolder : ListedFiles;
  return (
    <Page title="Files" tabs={tabs} actions={actions}>
      {upload.question}
      <Card title={`${connection}/${folder}`} aside={parentLink}>
        {isRoleLoaded ? <List key={`${connection}/${folder}`} {...{ connection, folder }} /> : <Skeleton />}
      </Card>
    </Page>
  );
}
