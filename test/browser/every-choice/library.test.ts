import { libraryForms } from './library-forms.ts';
import { testEveryChoice } from './test-forms.ts';

testEveryChoice(libraryForms);
