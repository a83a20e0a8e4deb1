import { readdirSync, readFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { step } from '../../core/model/step.ts';
import { recipeStep } from '../../core/recipe/step-rules.ts';
import { allowHosts, databases } from '../services/services.ts';
import { webServer } from '../support/loopback.ts';
import { canvasForms, canvasSteps } from './every-choice/canvas-forms.ts';
import { jobForms } from './every-choice/job-forms.ts';
import { libraryForms } from './every-choice/library-forms.ts';
import { projectForms, projectSteps } from './every-choice/project-forms.ts';
import { settingsForms } from './every-choice/settings-forms.ts';
import { submitEveryChoice } from './every-choice/walk.ts';
import { orders, workspaceWithChoices } from './every-choice/workspace.ts';
import { portalForFile } from './portal.ts';

const { server, signIn } = portalForFile({ allowHosts });
const forms = [...settingsForms, ...libraryForms, ...jobForms, ...canvasForms, ...projectForms];

let web;
beforeAll(async () => {
  web = await webServer();
  web.routes.set('*', (response) => response.writeHead(200, { 'content-type': 'text/csv' }).end(orders));
  await databases.postgres.sql(`drop table if exists choices;
    create table choices as select 1 as id, date '2026-01-01' as day, 'Oslo' as town, 1 as n`);
});
afterAll(() => web.close());

/** These forms offer no choice: they ask for a confirmation, a password or the workspace's name. */
const withoutChoices = [
  'ui/forms/confirm.tsx',
  'features/access/password-dialog.tsx',
  'features/workspace/erase-dialog.tsx',
];

test('the list has every form of the portal, and every type of step', () => {
  const listed = new Set([...withoutChoices, ...forms.flatMap(({ sources }) => sources)]);
  const unlisted = readdirSync('dashboard', { recursive: true })
    .filter((path) => path.endsWith('.tsx') && !listed.has(path))
    .filter((path) => /<(FormDialog|PageForm)\b/.test(readFileSync(`dashboard/${path}`, 'utf8')));
  expect(unlisted).toEqual([]);
  const typesOf = ({ options }) => options.map(({ shape }) => shape.type.value).sort();
  expect(canvasSteps.map(({ type }) => type).sort()).toEqual(typesOf(step.unwrap()));
  expect(projectSteps.map(({ type }) => type).sort()).toEqual(typesOf(recipeStep));
});

test.for(forms)('every choice of the form $name is accepted', { timeout: 900_000 }, async (form, { annotate }) => {
  const tenant = await workspaceWithChoices(server, web.port);
  const options = { expectedStatuses: [400, 403, 404, 409, 422], reducedMotion: 'reduce' };
  const page = await signIn(form.isForOperator ? server.operator : tenant, '/', options);
  const { submissions, problems } = await submitEveryChoice(page, tenant, form);
  await annotate(`${submissions} submissions`);
  expect(problems).toEqual([]);
});
