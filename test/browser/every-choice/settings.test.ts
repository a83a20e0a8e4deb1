import { settingsForms } from './settings-forms.ts';
import { testEveryChoice } from './test-forms.ts';

testEveryChoice(settingsForms);
