// Writes the generated pages of the manual: npm run references
import { writeFileSync } from 'node:fs';
import { commandReference } from './command-reference.ts';
import { definitionsReference } from './definitions-reference.ts';
import { functionReference } from './function-reference.ts';
import { resultReference } from './result-reference.ts';

writeFileSync('docs/reference/cli.md', commandReference());
writeFileSync('docs/reference/definitions.md', definitionsReference());
writeFileSync('docs/reference/functions.md', functionReference());
writeFileSync('docs/reference/step-results.md', resultReference());
