import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import * as commands from '../../scripts/command-reference.ts';
import * as definitions from '../../scripts/definitions-reference.ts';

test('the reference of commands is current; `npm run references` writes it', () => {
  expect(readFileSync(commands.referenceFile, 'utf8')).toBe(commands.commandReference());
});

test('the reference of definitions is current; `npm run references` writes it', () => {
  expect(readFileSync(definitions.referenceFile, 'utf8')).toBe(definitions.definitionsReference());
});
