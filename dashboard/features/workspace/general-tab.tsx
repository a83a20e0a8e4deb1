import { api, readTagged } from '../../api/client.ts';
import type { Tenant } from '../../api/response-types.ts';
import { Button } from '../../ui/button.tsx';
import { confirmDeactivate } from '../../ui/forms/deactivate-dialog.tsx';
import { Fields, ZoneField } from '../../ui/forms/fields.tsx';
import { PageForm, Section } from '../../ui/forms/page-form.tsx';
import type { Precondition } from '../../ui/forms/use-conflict-check.ts';
import { Facts } from '../../ui/page.tsx';
import { Time } from '../../ui/time.tsx';
import { toast } from '../../ui/toasts.tsx';
import { useAction } from '../../ui/use-action.ts';
import { WorkspaceData } from './workspace-data.tsx';

const stored = { what: 'workspace', read: () => readTagged('GET /tenant', {}, ({ timeZone }) => ({ timeZone })) };

export function GeneralTab({ tenant: { id, name, timeZone, slots, active, deactivation } }: { tenant: Tenant }) {
  const reactivate = useAction(() => api.call('POST /tenant/reactivate'));
  async function save(body: object, { headers }: { headers: Precondition }) {
    await api.call('PATCH /tenant', { body, headers });
    toast('Saved the time zone.');
  }
  return (
    <>
      <PageForm saved={{ timeZone }} stored={stored} minRole="admin" actions={{ Save: save }}>
        <Section title="Workspace" about="Only the operator of this service changes these.">
          <Facts
            facts={[
              ['Name', name],
              ['Id', <code key="id">{id}</code>],
              ['Run slots', slots],
            ]}
          />
        </Section>
        <Section title="Time zone" about="For guardrail windows, and for schedules that name no zone.">
          <Fields>
            <ZoneField at="timeZone" label="Time zone" required hint="Changing it resets no count." />
          </Fields>
        </Section>
        <Section title="All triggers" about="For maintenance: stop every job from starting by itself.">
          {!active && (
            <Facts
              facts={[
                ['Deactivated', deactivation?.reason ?? 'With no reason given'],
                ['Until', deactivation?.until && <Time at={deactivation.until} exact />],
              ]}
            />
          )}
          <div>
            <Button
              busy={reactivate.isPending}
              onClick={() =>
                active
                  ? confirmDeactivate('the workspace', (values) =>
                      api.call('POST /tenant/deactivate', { body: values }),
                    )
                  : reactivate.mutate()
              }
            >
              {active ? 'Deactivate the workspace…' : 'Reactivate the workspace'}
            </Button>
          </div>
        </Section>
      </PageForm>
      <WorkspaceData name={name} />
    </>
  );
}
