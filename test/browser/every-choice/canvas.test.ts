import { canvasForms } from './canvas-forms.ts';
import { testEveryChoice } from './test-forms.ts';

testEveryChoice(canvasForms);
