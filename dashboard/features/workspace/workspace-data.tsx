import { signOut } from '../../api/account.ts';
import { api } from '../../api/client.ts';
import { download } from '../../api/downloads.ts';
import { useGet } from '../../api/queries.ts';
import { Button } from '../../ui/button.tsx';
import { DownloadButton } from '../../ui/download-button.tsx';
import { Section } from '../../ui/forms/page-form.tsx';
import { Facts } from '../../ui/page.tsx';
import { RequireRole } from '../../ui/roles.tsx';
import { formatBytes } from '../../ui/text/numbers.ts';
import { confirmErase } from './erase-dialog.tsx';

const zipHolds =
  "the live definitions, each dataset's latest version, the files in inbox and exports, the members and service accounts, the list of runs, and the audit log";
const zipLacks =
  'drafts, older versions of datasets, projects and jobs, rejected rows, run logs, records that a stream has yet to load, keys or secrets';

const erase = (name: string) => api.call('POST /tenant/erase', { body: { name } }).then(signOut);

export function WorkspaceData({ name }: { name: string }) {
  const storage = useGet('GET /storage').data;
  const saveDefinitions = () => download('GET /tenant/definitions', { query: { format: 'yaml' } }, 'millrace.yaml');
  const saveAll = () => download('GET /tenant/export', {}, `${name}.zip`);
  return (
    <div className="form divided">
      <Section title="Data" about="What the workspace stores.">
        {storage && (
          <Facts
            facts={[
              ['Datasets', formatBytes(storage.datasets)],
              ['Files', formatBytes(storage.files)],
              ['Earlier drafts', formatBytes(storage.drafts)],
              [
                'In all',
                `${formatBytes(storage.used)}${storage.limit ? ` of ${formatBytes(storage.limit)}` : ', with no limit'}`,
              ],
            ]}
          />
        )}
      </Section>
      <Section title="Export" about="Exports leave secrets out.">
        <RequireRole minRole="owner">
          <p>The zip holds {zipHolds}.</p>
          <p>It has no {zipLacks}.</p>
        </RequireRole>
        <div className="row">
          <DownloadButton onDownload={saveDefinitions}>Definitions as YAML</DownloadButton>
          <RequireRole minRole="owner">
            <DownloadButton onDownload={saveAll}>Definitions and latest data as a zip</DownloadButton>
          </RequireRole>
        </div>
      </Section>
      <RequireRole minRole="owner">
        <Section title="Erase" about="This cannot be undone.">
          <div>
            <Button onClick={() => confirmErase(name, erase, `The zip is not a full copy: it has no ${zipLacks}.`)}>
              Erase the workspace…
            </Button>
          </div>
        </Section>
      </RequireRole>
    </div>
  );
}
