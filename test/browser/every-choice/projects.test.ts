import { projectForms } from './project-forms.ts';
import { testEveryChoice } from './test-forms.ts';

testEveryChoice(projectForms);
