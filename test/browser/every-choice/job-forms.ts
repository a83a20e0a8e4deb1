import { until } from '../../support/api-client.ts';
import { goTo, via } from './walk.ts';

const load = { type: 'import', dataset: 'daily', from: { connection: 'inbox', path: 'days/{date}.csv' } };

/** Opens an item of the menu of a job that the test makes for this one submission. */
const ofNewJob = (item) =>
  async function open(page, { tenant, name }) {
    const steps = { load: { ...load, mode: 'replace-date-range' } };
    await tenant.put(`/jobs/${name}`, {
      variables: { region: 'north', limit: 5 },
      dateRange: { days: 1, endingOn: 'yesterday' },
      steps,
    });
    await via(`/jobs/${name}`, `More for ${name}`, item)(page);
  };

const deleteJob = (tenant, name) => tenant.send('DELETE', `/jobs/${name}`);
const ranged = { needs: [[/^(From|To) =/, 'From = …', 'To = …']] };

const newJob = (query) => ({
  sources: ['routes/jobs/new-job-page.tsx'],
  root: 'main form',
  async open(page, { name }) {
    await goTo(page, `/new-job?${query}`);
    await page.getByLabel('Job name').fill(name);
  },
  cleanUp: deleteJob,
});

const decision = (verb) => ({
  name: verb,
  sources: ['features/runs/decision-dialog.tsx'],
  async open(page, { tenant, name }) {
    await tenant.put(`/jobs/${name}`, { steps: { ask: { type: 'wait', approval: { dataset: 'orders' } } } });
    const { id } = await tenant.launch(name);
    await until(async () => (await tenant.get(`/runs/${id}`)).reason === 'approval');
    await goTo(page, `/runs/${id}`);
    await page.getByRole('button', { name: verb }).first().click();
  },
});

export const jobForms = [
  {
    name: 'Automate a dataset',
    ...newJob('dataset=orders'),
    // The forms of these two steps are the ones that the page opens with, here and for a project.
    notFollowed: [/^\+ (Import|Publish)/],
    // A call has no form here but YAML, in which its URL is still to be written.
    refused: [
      [/^\+ HTTP call/, /cannot be empty/],
      [/new content = orders$/, /in a cycle/],
      [/After = …$/, /no step named "a"/],
    ],
  },
  { name: 'Automate a project', ...newJob('project=tidy'), root: 'main form .entry:has(h3)' },
  {
    name: 'Job settings',
    sources: ['routes/jobs/settings-tab.tsx'],
    root: 'main form',
    async open(page, { tenant, name }) {
      await tenant.put(`/jobs/${name}`, { steps: { load } });
      await goTo(page, `/jobs/${name}?tab=settings`);
    },
    submit: (page) => page.evaluate(() => document.querySelector('[value="Save as a draft"]')?.click()),
    // Its other fields are the same components, on the same document, as those of Automate.
    only: /^(Description|Owner|Process mode|Days to process|Environment) =/,
    cleanUp: deleteJob,
  },
  {
    name: 'New workflow',
    sources: ['features/jobs/new-workflow-dialog.tsx'],
    open: via('/schedules', 'New workflow'),
    sendsTheSame: [/^$/],
  },
  {
    name: 'Execute with options',
    sources: ['features/jobs/execute-dialog.tsx'],
    open: ofNewJob('Execute with options'),
    ...ranged,
  },
  {
    name: 'Test',
    sources: ['features/jobs/test-dialog.tsx', 'features/jobs/deploy-dialogs.tsx'],
    open: ofNewJob('Test'),
    ...ranged,
  },
  { name: 'Backfill', sources: ['features/jobs/backfills.tsx'], open: ofNewJob('Backfill') },
  { name: 'Deactivate', sources: ['ui/forms/deactivate-dialog.tsx'], open: ofNewJob('Deactivate') },
  decision('Approve'),
  // A rejection that is accepted fails the run, and the page then says so.
  { ...decision('Reject'), refused: [[/^/, /Rejected by/]] },
];
