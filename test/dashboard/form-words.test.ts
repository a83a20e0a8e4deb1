import { readdirSync, readFileSync } from 'node:fs';
import { transformSync } from 'esbuild';
import { parseAst } from 'vite';
import { expect, test } from 'vitest';
import { describePath, messageText, optionLabels } from '../../dashboard/ui/text/form-words.ts';

const sourceFiles = (folder) =>
  readdirSync(folder, { recursive: true })
    .filter((path) => /\.tsx?$/.test(path))
    .map((path) => `${folder}/${path}`);

test.each([
  ['The skipLines option changes that.', 'The “Lines to skip” option changes that.'],
  ['The sheet "2026" was read. Set the sheet option.', 'The sheet "2026" was read. Set the “Sheet” option.'],
  ['Its mode is keep. Use replace-date-range.', 'Its mode is “Keep and add”. Use “Replace the date range”.'],
  ['A deadline needs a time of day (`by`).', 'A deadline needs a time of day.'],
  [
    'steps.publish.lenses[0].dataset: This cannot be empty.; triggers[1].timeZone: No such zone.',
    'Step "publish" › Lens 1 › Dataset: This cannot be empty.; Trigger 2 › Time zone: No such zone.',
  ],
  ['steps[2].keep at character 4: Write "not".', 'Step 3 › Keep at character 4: Write "not".'],
])('a message is shown in the words of the forms: %s', (message, shown) => {
  expect(messageText(message)).toBe(shown);
  expect(messageText(shown)).toBe(shown);
});

test.each([
  'The column "dateColumn" holds "drop-and-replace (`x`)".',
  'steps.csv could not be read, nor could exports/skipLines.csv.',
  'Keep the constructor option, toString and a well-known name.',
])("users' own text stays as it is: %s", (message) => expect(messageText(message)).toBe(message));

test('a path keeps the names that the user chose', () => {
  expect(describePath(['steps', 'maxRows', 'parse', 'columnTypes', 'unitPrice'])).toBe(
    'Step "maxRows" › Parse › Type of "unitPrice"',
  );
  expect(describePath([])).toBe('');
});

test('every label that stands for an option is on a form', () => {
  const forms = sourceFiles('dashboard')
    .filter((path) => !path.endsWith('form-words.ts'))
    .map((path) => readFileSync(path, 'utf8').toLowerCase())
    .join();
  expect(Object.values(optionLabels).filter((label) => !forms.includes(label.toLowerCase()))).toEqual([]);
});

/** The sentences in a file's strings, without the descriptions of schemas, which are written for the API reference. */
function* sentencesIn(node) {
  if (typeof node !== 'object' || node === null) return;
  if (node.callee?.property?.name === 'describe') return yield* sentencesIn(node.callee);
  const text = node.type === 'TemplateLiteral' ? node.quasis.map(({ value }) => value.cooked).join('…') : node.value;
  if (typeof text === 'string' && /\b[a-z]+ [a-z]+ [a-z]+\b/.test(text) && !/[<>\n]/.test(text)) yield text;
  for (const child of Object.values(node)) yield* sentencesIn(child);
}

/** These hold the API reference, the formulas' help, SQL, or messages that only a program can cause. */
const notForForms = /^core\/(api|expression\/functions)\/|^worker\/(history|directory)\/|^worker\/api\/live\.ts/;

test("no message of the server shows an option's or a route's API name in the portal", () => {
  const apiWord = /\b[a-z]+[A-Z][a-z]+\b|`|\b(GET|PUT|POST|PATCH|DELETE) \/|\b(drop-and|add-new|insert-(all|when))\b/;
  const left = ['core', 'engine', 'durable-objects', 'worker']
    .flatMap(sourceFiles)
    .filter((path) => !notForForms.test(path))
    .flatMap((path) => {
      const tree = parseAst(transformSync(readFileSync(path, 'utf8'), { loader: 'ts' }).code);
      return [...sentencesIn(tree)]
        .map(messageText)
        .filter((text) => apiWord.test(text))
        .map((text) => `${path}: ${text}`);
    });
  expect(left).toEqual([]);
});
