import { jobForms } from './job-forms.ts';
import { testEveryChoice } from './test-forms.ts';

testEveryChoice(jobForms);
