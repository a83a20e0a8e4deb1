import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { step } from '../../../core/model/step.ts';
import { recipeStep } from '../../../core/recipe/step-rules.ts';
import { canvasForms, canvasSteps } from './canvas-forms.ts';
import { jobForms } from './job-forms.ts';
import { libraryForms } from './library-forms.ts';
import { projectForms, projectSteps } from './project-forms.ts';
import { settingsForms } from './settings-forms.ts';

const forms = [...settingsForms, ...libraryForms, ...jobForms, ...canvasForms, ...projectForms];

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
